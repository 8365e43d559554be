import { expect, it } from "vitest";
import { root } from "../../../support/project";
import { chain, Debugged, loadLangGraph } from "../support/debugged";

const lg = loadLangGraph(root);

/** Records `nodes` in a row, with `x` as the input. */
function record(x: unknown, nodes: Record<string, (state) => unknown>) {
  const builder = chain(lg, []);
  Object.entries(nodes).forEach(([name, node], at, all) => {
    builder.addNode(name, node).addEdge(all[at - 1]?.[0] ?? lg.START, name);
  });
  return new Debugged().run(() => builder.compile().invoke({ x }));
}

it("a change inside an early item of a long list is found in the superstep that made it", async () => {
  const idle = Object.fromEntries(["a", "b", "c", "d", "e", "f"].map((name) => [name, () => ({})]));
  const list = Array.from({ length: 10_000 }, () => ({ n: 0 }));
  const seen = await record(list, { ...idle, change: ({ x }) => ((x[0].n = 1), {}), last: () => ({}) });
  expect(seen.mutations()).toEqual(["7 x by task change"]);
  expect(seen.state().x[0]).toEqual({ n: 1 });
});
