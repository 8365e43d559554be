// Here a stop lets the rest of the program go on, as in a server. control/stream-order.test.ts covers the stop that holds it all.
import { expect, it, vi } from "vitest";
import { Debugged, sleep, type Library } from "../support/debugged";
import { since, type Version } from "../support/versions";

export function streams(lg: Library, version: Version): void {
  const play = (settle: () => Promise<unknown>, skip: string[]) =>
    lg.require(`${__dirname}/../fixtures/stream-scenes.cjs`)(lg, skip, settle);

  it.each([
    ["Continue", { nodes: [], channels: [] }, ["slow"]],
    ["a breakpoint", { nodes: ["b", "s2"], channels: [] }, ["slow", "parallel"]],
    ["Step Over", undefined, ["slow", "parallel"]],
  ])("keeps the order of a stream's reader and the nodes under %s", async (_, until, skip) => {
    // After a stop, LangGraph 0.2 starts its nodes two turns sooner than the gate allows for.
    if (!until && !since("0.4", version)) skip = [...skip, "updates,values,messages"];
    const alone = await play(() => sleep(0), skip);
    const debugged = new Debugged(() => {});
    debugged.until = until;
    const ended = () =>
      vi.waitUntil(() => debugged.recording.runs.length === debugged.all("end").length, {
        interval: 1,
        timeout: 30_000,
      });
    await debugged.run(() => play(() => sleep(0).then(ended), skip));
    expect(debugged.result).toEqual(alone);
  });
}
