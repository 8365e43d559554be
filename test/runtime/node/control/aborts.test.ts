import { getEventListeners } from "node:events";
import { expect, it } from "vitest";
import { onAbort } from "../../../../src/runtime/node/control/aborts";

it("hears an abort without adding a listener to the program's signal", () => {
  const controller = new AbortController();
  const heard: string[] = [];
  const stops = ["kept", "removed"].map((name) => onAbort(controller.signal, () => heard.push(name)));
  expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  stops[1]!();
  controller.abort();
  expect(heard).toEqual(["kept"]);
});
