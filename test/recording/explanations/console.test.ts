// The debugger answers an interrupt within the same run, so the task's attempts are told apart in another way.
import path from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../debugger/support";
import { makeProject } from "../../support/project";

const PROGRAM = `import { DynamicTool } from "@langchain/core/tools";
import { Annotation, interrupt, START, StateGraph } from "@langchain/langgraph";
const bill = new DynamicTool({ name: "bill", description: "Bills.", func: async (text) => text });
export const graph = new StateGraph(Annotation.Root({ verdict: Annotation() }))
  .addNode("review", async () => ({ verdict: (await bill.invoke("sketch")) + interrupt("Good?") }))
  .addEdge(START, "review")
  .compile();
`;

test("the Debug Console tells of a call that an answer at a stop repeats", async () => {
  const client = connect();
  const program = path.join(makeProject({ "main.mjs": PROGRAM }), "main.mjs");
  await client.launch({ program, graph: "graph", input: { verdict: "" }, stopOnEntry: false });
  await client.stopped();
  await client.evaluate("/answer yes");
  await expect
    .poll(() => client.output("console"), { timeout: 30_000 })
    .toContain("`review` was resumed and ran again from its first line, so it called `bill` again.");
});
