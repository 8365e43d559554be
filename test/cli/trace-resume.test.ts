import path from "node:path";
import { describe, expect, test } from "vitest";
import { connect } from "../debugger/support";
import { agent } from "../runtime/python/support/project";
import { makeProject } from "../support/project";
import { pythons } from "../support/python";
import { traced } from "../support/tracing";

// `left` and `right` ask side by side. `last` comes after a static interrupt, and asks twice.
const files = {
  "agent.py": agent,
  "asks.py": `from agent import *
from langgraph.types import interrupt
def left(state): return {"log": [interrupt("Left?")]}
def right(state): return {"log": [interrupt("Right?")]}
def last(state): return {"log": [interrupt("One?"), interrupt("Two?")]}
builder = StateGraph(State).add_node(left).add_node(right).add_node(last)
builder.add_edge(START, "left").add_edge(START, "right").add_edge(["left", "right"], "last")
graph = builder.compile(interrupt_before=["last"])
def picky(state):
    if state["log"][-1] == "bad": raise ValueError("no luck")
fragile = chain(picky, plain).compile(interrupt_before=["plain"])
`,
  "asks.mjs": `import { Annotation, interrupt, START, StateGraph } from "@langchain/langgraph";
const State = Annotation.Root({ log: Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }) });
export const graph = new StateGraph(State)
  .addNode("left", () => ({ log: [interrupt("Left?")] }))
  .addNode("right", () => ({ log: [interrupt("Right?")] }))
  .addNode("last", () => ({ log: [interrupt("One?"), interrupt("Two?")] }))
  .addEdge(START, "left").addEdge(START, "right").addEdge(["left", "right"], "last")
  .compile({ interruptBefore: ["last"] });
export const fragile = new StateGraph(State)
  .addNode("picky", ({ log }) => { if (log.at(-1) === "bad") throw new Error("no luck"); })
  .addNode("plain", () => ({ log: ["plain"] }))
  .addEdge(START, "picky").addEdge("picky", "plain")
  .compile({ interruptBefore: ["plain"] });
`,
};

describe.each([
  ["asks.mjs", "{ log: [ 'a', false, null, { n: 1 } ] }", "[ 'bad', 'good', 'plain' ]"],
  ["asks.py", "{'log': ['a', False, None, {'n': 1}]}", "['bad', 'good', 'plain']"],
])("%s", (program, answered, conversation) => {
  const resume = async (...answers: string[]) =>
    traced(makeProject(files), [
      ...[program, "--graph", "graph", "--python", await pythons.newest()],
      ...answers.flatMap((answer) => ["--resume", answer]),
    ]);

  test("--resume answers each interrupt in turn, and null passes a static one", async () => {
    const { status, stdout, stderr } = await resume('"a"', "false", "null", "null", '{"n":1}', "7");
    expect([status, stderr]).toEqual([0, "superstep: The run ended with 1 of 6 --resume left over.\n"]);
    expect(stdout.trimEnd().split("\n").at(-1)).toBe(answered);
  });

  test("a run that waits says how to go on", async () => {
    expect((await resume()).stderr).toContain("To answer it, run this again with --resume <json>.");
    expect((await resume("1", "2")).stderr).toContain("To pass it, run this again with another --resume null.");
  });

  test("in the debugger, a failed turn is followed by another, and a null input resumes", async () => {
    const cwd = makeProject(files);
    const client = connect();
    const options = { graph: "fragile", input: { log: ["bad"] }, python: await pythons.newest(), prompts: true };
    await client.launch({ ...options, program: path.join(cwd, program), cwd, stopIn: ["none"] });
    for (const input of [{ log: ["good"] }, null, undefined]) {
      await client.event("superstep/idle");
      await client.request("superstep/turn", { input });
    }
    expect(await client.ended()).toBe(0);
    expect(client.output("stderr")).toContain("no luck");
    expect(client.output("stdout")).toContain(conversation);
  });
});
