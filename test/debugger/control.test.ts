import path from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { expect, onTestFinished, test } from "vitest";
import type { Relaunch } from "../../src/debugger/replay/rerun";
import { GraphDebugSession } from "../../src/debugger/session";
import { toJson } from "../../src/recording";
import { need } from "../support/needs";
import { root } from "../support/project";
import { pythons } from "../support/python";
import { openShop } from "./shop";
import { fixtures } from "./support";

/** Runs a session in this process, as the extension does. */
function inline(configuration: object, preset?: Relaunch) {
  const session = new GraphDebugSession(path.join(root, "dist"), preset);
  const { control } = session;
  const events: DebugProtocol.Event[] = [];
  session.onDidSendMessage((message) => "event" in message && events.push(message as DebugProtocol.Event));
  onTestFinished(() => (session.dispose(), session.closed));
  const send = (command: string, args?: object) =>
    session.handleMessage({ seq: 1, type: "request", command, arguments: args } as DebugProtocol.Request);
  const until = (isSo: () => unknown) =>
    new Promise<void>((resolve) => (isSo() ? resolve() : control.onChange(() => isSo() && resolve())));
  send("initialize", { adapterID: "superstep" });
  send("launch", configuration);
  send("configurationDone");
  return { control, events, send, until };
}

test("the inspector follows the debugger, moves it, edits and runs again", async () => {
  const { control, events, send, until } = inline({
    program: path.join(fixtures, "scenes.mjs"),
    args: ["fanOut", "loop"],
  });
  expect(control.status).toBe("starting");
  await until(() => control.stop);
  send("setFunctionBreakpoints", { breakpoints: [{ name: "tick", condition: "count == 3" }] });
  send("continue", { threadId: 1 });
  await until(() => control.stop?.run.id === "r2");
  const [finished, live] = control.recording.runs;
  expect(control.stop).toMatchObject({ live: true, restartable: true, answerable: false, last: { number: 3 } });

  expect(control.goTo(finished!.steps[2]!)).toBe(true);
  expect(control.stop).toMatchObject({ live: false, restartable: false, run: { id: "r1" }, last: { number: 2 } });
  await expect(control.restartAfter(finished!.steps[2]!)).rejects.toThrow("is over");
  control.goTo(live!.steps[1]!);
  const value = control.recording.latestState(live!).get("count");
  const earlierDraft = { stopId: control.stop!.stopId!, channel: "count", value, text: "3" };
  const threads = events.filter(({ event }) => event === "thread").map(({ body }) => `${body.reason} ${body.threadId}`);
  expect(threads).toEqual(["started 1", "exited 1", "started 2", "started 3", "exited 3"]);

  await control.restartAfter(live!.steps[1]!);
  await expect(control.setValue(earlierDraft, "0")).rejects.toThrow("has moved on");
  const draft = { stopId: control.stop!.stopId!, channel: "count", value: 1, text: "1" };
  await control.setValue(draft, "40");
  await expect(control.setValue(draft, "2")).rejects.toThrow("has changed");
  expect(control.stop).toMatchObject({ live: true, run: { id: "r3" }, last: { number: 1 } });
  send("continue", { threadId: 2 });
  await until(() => control.status === "ended");
  expect([control.stop, control.problems, control.goTo(live!.steps[1]!)]).toEqual([undefined, [], false]);
  expect(control.recording.latestState(control.recording.runs[2]!).get("count")).toBe(41);
});

test("the inspector answers an interrupt, and sees that another turn is on offer", async () => {
  const program = path.join(fixtures, "graphs.mjs");
  const { control, until } = inline({ program, graph: "approval", input: {}, stopOnEntry: false, prompts: true });
  await until(() => control.stop?.answerable);
  await control.answer(control.stop!.stopId!, "yes");
  await until(() => control.status === "idle");
  expect(control.recording.runs.at(-1)!.status).toBe("done");
});

test.for(["questions.mjs", "questions.py"])(
  "parallel interrupts are answered in any order, and a static one is resumed: %s",
  async (file, context) => {
    const python = file.endsWith(".py") ? await need(context, pythons.newest) : undefined;
    const program = path.join(fixtures, file);
    const input = { log: ["first"] };
    const { control, until } = inline({ program, python, graph: "graph", input, stopOnEntry: false, prompts: true });
    await expect.poll(() => control.stop?.questions?.length).toBe(3);
    const open = () => control.stop?.questions?.filter(({ answer }) => answer === undefined) ?? [];
    for (const left of [3, 2, 1]) {
      await until(() => open().length === left);
      const { task } = open().at(-1)!;
      await control.answer(control.stop!.stopId!, task.node.toUpperCase(), task);
    }
    await until(() => control.nextTurn);
    expect(control.nextTurn).toEqual({ takesText: false, canResume: true, template: '{"log":[]}' });
    expect(() => control.sendTurn("hello")).toThrow("not JSON");
    control.resumeRun();
    await until(() => control.nextTurn);
    expect(() => control.resumeRun()).toThrow("nothing to resume");
    const { recording } = control;
    const log = recording.latestState(recording.runs.at(-1)!).get("log")!;
    expect(toJson(recording.values, log)).toEqual(["first", "a=A", "b=B", "c=C"]);
  },
);

test("a replay after the end outlasts an edit that does not compile, and takes a changed answer", async () => {
  const { server, options, edit } = await openShop("shop.mjs", 'call lookup {"order":"1"}\nsay fine');
  const first = inline(options);
  await first.until(() => first.control.status === "ended");
  const { runs, calls } = first.control.recording;
  server.take();

  edit("const schema", "const const schema");
  const broken = inline({}, first.control.planReplay(runs[0]!.steps[3], { call: calls[2]!, answer: "please review" }));
  await broken.until(() => broken.control.status === "ended");
  expect(broken.control.recording.runs).toEqual([]);

  edit("const const", "const");
  const { control, until, send } = inline({}, broken.control.planReplay());
  await until(() => control.stop);
  expect(control.stop).toMatchObject({ live: true, last: { number: 3 } });
  expect(control.recording.calls.map(({ replay }) => replay?.outcome)).toEqual(["replayed", "replayed", "overridden"]);
  send("continue", { threadId: 1 });
  await until(() => control.stop?.answerable);
  expect(server.take()).toEqual([]);
});

test("a launch that fails is among the problems", async () => {
  const { control, until } = inline({ program: path.join(fixtures, "missing.mjs") });
  await until(() => control.status === "ended");
  expect(control.problems).toEqual([expect.stringContaining("missing.mjs")]);
});
