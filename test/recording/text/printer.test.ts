import { expect, test } from "vitest";
import { Recording } from "../../../src/recording";
import type { RecordedEvent } from "../../../src/recording/model";
import { jsonView } from "../../../src/recording/text/json-view";
import { printRecording } from "../../../src/recording/text/printer";

const shape = { name: "graph", channels: [], nodes: [], edges: [], routers: [] };
const error = { name: "Error", message: "no luck" };

function print(...events: RecordedEvent[]) {
  const recording = new Recording();
  let text = "";
  printRecording(recording, { write: (piece) => (text += piece), color: false });
  const connection = recording.connect();
  for (const event of [{ type: "graph", graph: 0, shape } as const, ...events]) connection.accept(event);
  return { lines: text.trimEnd().split("\n"), json: JSON.parse([...jsonView(recording)].join("")), connection };
}

const run = { type: "run", run: 0, graph: 0, namespace: [], state: [] } satisfies RecordedEvent;

test("a resume, a router's fault and cancelled tasks are told apart", () => {
  const tasks = ["a", "b", "b"].map((node, index) => ({ id: `t${index}`, node, causes: [] }));
  const { lines, json } = print(
    { ...run, resume: { value: false } },
    { type: "plan", run: 0, step: 1, tasks, joins: [] },
    { type: "task", run: 0, task: "t0", milliseconds: 3, routes: ["nowhere"], error, failedIn: "router" },
    { type: "task", run: 0, task: "t1", milliseconds: 2, cancelled: true },
    { type: "end", run: 0, status: "error", error },
  );
  expect(lines).toEqual([
    "r1 graph resumed with false",
    "r1 superstep 1: a, b ×2",
    '  The router after a returned: "nowhere"',
    "  The router after a failed: Error: no luck",
    "  cancelled: b ×2",
    "r1 failed",
  ]);
  expect(json.runs[0].resume).toEqual({ value: false });
  expect(json.runs[0].steps[0].tasks).toEqual([
    {
      id: "t0",
      node: "a",
      status: "failed",
      ms: 3,
      calls: [],
      routes: ["nowhere"],
      error: "Error: no luck",
      failedIn: "router",
    },
    { id: "t1", node: "b", status: "cancelled", ms: 2, calls: [] },
    { id: "t2", node: "b", status: "cancelled", calls: [] },
  ]);
});

test("an error whose message is indented JSON is printed on one line", () => {
  const message = JSON.stringify([{ path: ["zone"] }], null, 2);
  const { lines } = print(run, { type: "end", run: 0, status: "error", error: { name: "ZodError", message } });
  expect(lines.at(-1)).toBe('r1 failed: ZodError: [ { "path": [ "zone" ] } ]');
});

test("a live event that is unknown or malformed is refused", () => {
  const { connection } = print(run);
  expect(() => connection.accept({ type: "novel" } as never)).toThrow("`type` is not valid");
  expect(() => connection.accept({ type: "end", run: 0, status: "fine" } as never)).toThrow("`status` is not valid");
});
