import { expect, it } from "vitest";
import { explain } from "../../../../src/recording";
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

it("the old value is the one from before a node changed it in place and returned it", async () => {
  const seen = await record(["apple"], { add: ({ x }) => (x.push("pear"), { x }) });
  expect(seen.merges().at(-1)).toBe("1 x: [apple] | add [apple,pear] > [apple,pear] = [apple,pear]");
});

it.each([
  ["appends", (old, update) => old.concat(update), ["state-mutation warning", "duplicate-append warning"]],
  ["takes", (_, update) => update, ["state-mutation note"]],
])(
  "a list that is changed in place and returned to a reducer that %s it is explained",
  async (_, reducer, expected) => {
    const builder = new lg.StateGraph(lg.Annotation.Root({ log: lg.Annotation({ reducer, default: () => [] }) }))
      .addNode("add", ({ log }) => (log.push("b"), { log }))
      .addEdge(lg.START, "add");
    const { recording } = await new Debugged().run(() => builder.compile().invoke({ log: ["a"] }));
    const found = explain(recording, recording.runs[0].steps[1]).map(({ kind, level }) => `${kind} ${level}`);
    expect(found.sort()).toEqual(expected.sort());
  },
);

it("a reducer that changes its update is blamed for the other channels that hold it", async () => {
  const reducer = (old, update) => old.concat(update.map((item) => Object.assign(item, { seen: true })));
  const State = lg.Annotation.Root({
    kept: lg.Annotation(),
    last: lg.Annotation(),
    log: lg.Annotation({ reducer, default: () => [] }),
  });
  const builder = new lg.StateGraph(State)
    .addNode("a", ({ kept }) => ({ last: kept, log: [kept] }))
    .addNode("b", () => ({ kept: 1 }))
    .addEdge(lg.START, "a")
    .addEdge("a", "b");
  const seen = await new Debugged().run(() => builder.compile().invoke({ kept: {} }));
  expect(seen.mutations()).toEqual(["1 kept by reducer ", "1 last by reducer "]);
  expect(seen.merges().slice(1)).toEqual([
    "1 last: empty | a {} > {} = {seen:true}",
    "1 log: [] | a [{}] > [{seen:true}] = [{seen:true}]",
    "2 kept: {seen:true} | b 1 > 1 = 1",
  ]);
});
