import { expect, it } from "vitest";
import { LONG_LIST } from "../../../src/runtime/node/state";
import { root } from "../../support/project";
import { chain, Debugged, loadLangGraph, step } from "./support/debugged";

const lg = loadLangGraph(root);
const LAST = 3 * LONG_LIST.items - 1;
const OLDER = 2 * LONG_LIST.inTurn;

/** In superstep 1, `change` changes the item at `index` of a long list in place. */
function program(index: number, idleSteps: string[]) {
  const builder = chain(lg, []).addNode("change", ({ x }) => ((x[index].n = 1), {}));
  builder.addEdge(lg.START, "change");
  idleSteps.forEach((node, at) => builder.addNode(node, () => ({})).addEdge(idleSteps[at - 1] ?? "change", node));
  return () => builder.compile().invoke({ x: Array.from({ length: LAST + 1 }, () => ({ n: 0 })) });
}

it.each([
  ["at once among the newest items", LAST, ["a"], "1 x by task change"],
  ["in its turn among the older, blaming no task", OLDER, ["a", "b", "c"], "2 x by task "],
  ["by the end of the run at the latest", OLDER, [], "1 x by task "],
])("a recorded run finds a change in a long list %s", async (_, index, idleSteps, expected) => {
  const seen = await new Debugged().run(program(index, idleSteps));
  expect(seen.mutations()).toEqual([expected]);
  expect(seen.state().x[index]).toEqual({ n: 1 });
});

it("a run that can stop finds a change anywhere at once", async () => {
  expect((await step(program(OLDER, ["a"]))).mutations()).toEqual(["1 x by task change"]);
});
