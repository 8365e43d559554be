// Silent faults that both probes must show alike, each beside correct graphs that look like it.
import type { ExplainedScenario, GraphScript, NodeScript } from "./scenario";

const start = { input: {} };
const yes = { resume: "yes" };
const one = (a: NodeScript): GraphScript => ({ nodes: { a }, edges: ["START a"] });
const row: GraphScript = { nodes: { a: {}, b: {} }, edges: ["START a b"] };
const asking = one({ asks: ["Sure?"] });

const parallel = (reducer: "last" | "max" | "merge" | "sum", a: NodeScript["returns"], b: NodeScript["returns"]) => ({
  channels: { y: reducer },
  nodes: { a: { returns: a }, b: { returns: b } },
  edges: ["START a", "START b"],
});

const handingOver = (first: NodeScript, update: NodeScript["returns"]): GraphScript => ({
  nodes: {
    sub: {
      subgraph: { nodes: { first, up: { returns: update, goto: ["b"], parent: true } }, edges: ["START first up"] },
      goto: ["b"],
    },
    b: {},
  },
  edges: ["START sub"],
});

export const EXPLAINED: ExplainedScenario[] = [
  {
    name: "a node that is resumed twice",
    graph: one({ asks: ["Sure?", "Sure?"] }),
    calls: [start, yes, yes],
    explained: ["note resumed-node: `a` was resumed 2 times"],
  },
  {
    name: "a call that a resume repeats",
    graph: one({ fetches: "it", asks: ["Sure?"] }),
    calls: [start, yes],
    explained: ["warning resumed-node: so it called `fetch` again"],
  },
  {
    name: "a call that a resume repeats in a subgraph",
    graph: one({ subgraph: { nodes: { inner: { fetches: "it", asks: ["Sure?"] } }, edges: ["START inner"] } }),
    calls: [start, yes],
    explained: ["warning resumed-node: `inner` was resumed"],
  },
  {
    name: "nothing where a parallel node's call is not repeated",
    graph: { nodes: { a: { asks: ["Sure?"] }, b: { fetches: "it" } }, edges: ["START a", "START b"] },
    calls: [start, yes],
    explained: [],
  },
  {
    name: "nothing where two nodes of a subgraph ask in turn",
    graph: one({ subgraph: { nodes: { b: { asks: ["B?"] }, c: { asks: ["C?"] } }, edges: ["START b c"] } }),
    calls: [start, yes, yes],
    explained: [],
  },
  {
    name: "a router that returns no route",
    graph: { ...one({}), routers: { a: [] } },
    explained: ["note empty-route: The router after `a` returned an empty list"],
  },
  { name: "nothing where an edge goes on beside no route", graph: { ...row, routers: { a: [] } }, explained: [] },
  {
    name: "new input at a question",
    graph: asking,
    calls: [start, start, yes],
    explained: ["warning dropped-interrupt: waiting at `a`"],
  },
  {
    name: "new input at a breakpoint before a node",
    graph: { ...row, interruptBefore: ["b"] },
    calls: [start, start],
    explained: ["warning dropped-interrupt: waiting at `b`"],
  },
  {
    name: "new input at a breakpoint after a node",
    graph: { ...row, interruptAfter: ["a"] },
    calls: [start, start],
    explained: ["warning dropped-interrupt: waiting at `b`"],
  },
  {
    name: "nothing where a breakpoint is passed, or comes after the last node",
    graph: { ...row, interruptAfter: ["a", "b"] },
    calls: [start, { input: null }, start],
    explained: [],
  },
  {
    name: "an interrupt that is caught",
    graph: one({ asks: ["Sure?"], catches: true }),
    checkpointer: "shared",
    explained: ["warning swallowed-interrupt: `a` called `interrupt`, but caught it"],
  },
  {
    name: "a subgraph's interrupt that is caught",
    graph: one({ subgraph: asking, catches: true }),
    checkpointer: "shared",
    explained: ["warning swallowed-interrupt: `a` caught the interrupt of a subgraph"],
  },
  { name: "nothing where another error is caught", graph: one({ throws: "no", catches: true }), explained: [] },
  {
    name: "a new checkpointer for each turn",
    graph: row,
    checkpointer: "new",
    calls: [start, start],
    explained: ["warning forgotten-thread: started from an empty state. Its checkpointer is a new one"],
  },
  {
    name: "a new checkpointer for a resume",
    graph: asking,
    checkpointer: "new",
    calls: [start, yes],
    explained: ["warning forgotten-thread: there was nothing to resume"],
  },
  {
    name: "nothing where a thread is only a label",
    graph: row,
    checkpointer: "none",
    calls: [start, start],
    explained: [],
  },
  {
    name: "a write that a Command to the parent leaves behind",
    graph: handingOver({ returns: { x: 1 } }, { log: ["up"] }),
    explained: ["warning lost-subgraph-update: what `first` wrote to `x` did not reach the parent"],
  },
  {
    name: "items that a Command to the parent leaves behind, from before a resume",
    graph: handingOver({ asks: ["Sure?"] }, { log: ["up"] }),
    calls: [start, yes],
    explained: ["warning lost-subgraph-update: what `first` wrote to `log`"],
  },
  {
    name: "nothing where that Command carries the writes",
    graph: handingOver({ returns: { x: 1, log: ["first"] } }, { x: 1, log: ["first", "up"] }),
    explained: [],
  },
  {
    name: "a reducer that keeps the last of two writes",
    graph: parallel("last", { y: "one" }, { y: "two" }),
    explained: [
      "note lost-parallel-write: `a` and `b` wrote different values to `y`, and the reducer kept only that of `b`",
    ],
  },
  { name: "nothing for equal writes", graph: parallel("last", { y: "one" }, { y: "one" }), explained: [] },
  { name: "nothing for a maximum", graph: parallel("max", { y: 1 }, { y: 2 }), explained: [] },
  { name: "nothing for a sum with zero", graph: parallel("sum", { y: 0 }, { y: 2 }), explained: [] },
  { name: "nothing for a union", graph: parallel("merge", { y: { p: 1 } }, { y: { p: 1, q: 2 } }), explained: [] },
];
