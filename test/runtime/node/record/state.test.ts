import { expect, it } from "vitest";
import { LONG_LIST } from "../../../../src/runtime/node/record/state";
import { root } from "../../../support/project";
import { chain, Debugged, loadLangGraph, step } from "../support/debugged";

const lg = loadLangGraph(root);
const LENGTH = LONG_LIST.allowance / 5;
/** With the input's superstep, these use the allowance up. */
const IDLE = ["i1", "i2", "i3", "i4", "i5"];
const DUE_IN_STEP_8 = 8 * LONG_LIST.inTurn;

/** Runs `nodes` in a row. The one named `change` changes the item at `index` of a long list in place. */
function program(index: number, nodes: string[]) {
  const builder = chain(lg, []);
  nodes.forEach((node, at) => {
    builder.addNode(node, ({ x }) => (node === "change" && (x[index].n = 1), {}));
    builder.addEdge(nodes[at - 1] ?? lg.START, node);
  });
  return () => builder.compile().invoke({ x: Array.from({ length: LENGTH }, () => ({ n: 0 })) });
}

it.each([
  ["at once while the run is short", 0, ["change", "a"], "1 x by task change"],
  ["at once among the newest items", LENGTH - 1, [...IDLE, "change", "a"], "6 x by task change"],
  ["in its turn among the older, blaming no task", DUE_IN_STEP_8, [...IDLE, "change", "a", "b", "c"], "8 x by task "],
  ["by the end of the run at the latest", 0, [...IDLE, "change", "a"], "7 x by task "],
])("a recorded run finds a change in a long list %s", async (_, index, nodes, expected) => {
  const seen = await new Debugged().run(program(index, nodes));
  expect(seen.mutations()).toEqual([expected]);
  expect(seen.state().x[index]).toEqual({ n: 1 });
});

it("a run that is stepped finds a change anywhere at once", async () => {
  expect((await step(program(0, [...IDLE, "change", "a"]))).mutations()).toEqual(["6 x by task change"]);
});

it("a run that is continued passes the boundaries that were not asked for, and is exact where it stops", async () => {
  const met: unknown[] = [];
  await step(program(0, [...IDLE, "change", "a", "b"]), (_, seen) => {
    seen.until = { nodes: ["a"], channels: [] };
    met.push([seen.next, seen.state().x[0].n]);
  });
  expect(met).toEqual([
    ["i1", 0],
    ["a", 1],
  ]);
});
