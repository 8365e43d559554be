import { expect, test } from "vitest";
import { previousStep, Recording, RecordingError, toJson, type Connection } from "../../src/recording";
import type { GraphShape, Ref } from "../../src/runtime/protocol";

const shape: GraphShape = {
  name: "graph",
  channels: [{ name: "log", merge: "none", input: true, output: true, private: false }],
  nodes: [{ name: "a" }],
  edges: [],
  routers: [],
};

function started(recording: Recording): Connection {
  const connection = recording.connect();
  connection.accept({ type: "graph", graph: 1, shape });
  connection.accept({ type: "run", run: 1, graph: 1, namespace: [], state: [] });
  return connection;
}

function plan(connection: Connection, run: number, step: number, id = `t${step}`, added?: boolean) {
  connection.accept({ type: "plan", run, step, tasks: [{ id, node: "a", causes: [] }], joins: [], added });
}

function write(connection: Connection, run: number, step: number, value: Ref) {
  plan(connection, run, step);
  const channels = [{ name: "log", updates: [{ task: `t${step}`, value }], result: value }];
  connection.accept({ type: "merge", run, step, channels });
}

test("connections that use the same numbers stay apart", () => {
  const recording = new Recording();
  const [first, second] = [started(recording), started(recording)];
  second.accept({ type: "values", nodes: [{ kind: "list", items: ["second"] }] });
  first.accept({ type: "values", nodes: [{ kind: "list", items: ["first"] }] });
  first.accept({ type: "values", nodes: [{ kind: "list", base: 0, keep: 1, items: [[0]] }] });
  write(first, 1, 0, [1]);
  write(second, 1, 0, [0]);
  second.close();
  const summary = recording.runs.map((run) => [
    run.id,
    run.status,
    toJson(recording.values, recording.latestState(run).get("log")!),
  ]);
  expect(summary).toEqual([
    ["r1", "running", ["first", ["first"]]],
    ["r2", "lost", ["second"]],
  ]);
  expect([second.run(1)?.id, second.numberOf(recording.run("r2")!), first.numberOf(recording.run("r2")!)]).toEqual([
    "r2",
    1,
    undefined,
  ]);
  expect(() => write(first, 1, 1, [2])).toThrow(RecordingError);
});

test("an edit belongs to the stop after a step, and the next is planned again", () => {
  const recording = new Recording();
  const connection = started(recording);
  write(connection, 1, 0, "written");
  plan(connection, 1, 1);
  connection.accept({ type: "edit", run: 1, channel: "log", value: "edited" });
  plan(connection, 1, 1, "again");
  plan(connection, 1, 1, "called", true);
  const [first, next] = recording.runs[0]!.steps;
  expect(first!.edits).toEqual([{ channel: "log", old: "written", value: "edited" }]);
  expect(next!.tasks.map(({ id }) => id)).toEqual(["again", "called"]);
  expect(recording.stateBefore(next!).get("log")).toBe("edited");
  expect(recording.stateBefore(first!).has("log")).toBe(false);
});

test("a fork shares the steps before it, also through an earlier fork", () => {
  const recording = new Recording();
  const connection = started(recording);
  const fork = (run: number, step: number) =>
    connection.accept({
      type: "run",
      run,
      graph: 1,
      namespace: [],
      forkOf: { run: run - 1, step },
      state: [["log", step]],
    });
  for (const step of [0, 1, 2]) write(connection, 1, step, step);
  fork(2, 1);
  write(connection, 2, 2, "second");
  fork(3, 0);
  write(connection, 3, 1, "third");
  const [first, second, third] = recording.runs;
  expect(recording.runs.map(({ status }) => status)).toEqual(["rewound", "rewound", "running"]);
  expect(previousStep(second!.steps[0]!)).toBe(first!.steps[1]);
  expect(previousStep(third!.steps[0]!)).toBe(first!.steps[0]);
  expect(recording.history(third!, "log").map(({ value }) => value)).toEqual([0, 1, 2, "second", "third"]);
});

test("listeners hear each change until they leave, and a probe's secret is never kept", () => {
  const recording = new Recording();
  const heard: string[] = [];
  const leave = recording.onChange(({ event, run, step }) => heard.push([event.type, run?.id, step?.number].join()));
  const connection = started(recording);
  connection.accept({ type: "hello", protocol: 1, secret: "hush", pid: 1, language: "python" });
  write(connection, 1, 4, 1);
  leave();
  connection.close();
  expect(heard).toEqual(["graph,,", "run,r1,", "plan,r1,4", "merge,r1,4"]);
  expect(JSON.stringify(recording.events)).not.toContain("hush");
});
