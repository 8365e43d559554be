// Code about which it is easy to be sure and wrong.
import { expect, test } from "vitest";
import { graphsOf, IMPORTS, printOutcomes, printShape, STATE } from "../support/reading";

const HEAD = `${IMPORTS}import { lost } from "./lost"; import { model } from "a-package";\n${STATE}const step = () => ({});\n`;

// prettier-ignore
test.each([
  ["a variable that another node sets", `let next = "a"; const other = () => { next = "b"; };`, `() => next`, ">…"],
  ["an object that another node changes", `const plan = { next: "a" }; const other = () => { plan.next = "b"; };`, `() => plan.next`, ">…"],
  ["a missing key that another node sets", `const plan = {}; const other = () => { plan.next = "b"; };`, `() => plan.next`, ">…"],
  ["a factory's variable that its router counts down", `const limited = (left) => () => (left-- > 0 ? "a" : END);`, `limited(3)`, ">__end__ | >a"],
  ["a field that the router counts up", `class Loop { n = 0; route = () => (++this.n < 3 ? "a" : END); }`, `new Loop().route`, ">__end__ | >a"],
  ["a queue that the router empties", `const queue = ["a", "b"];`, `() => queue.shift() ?? END`, ">__end__ | >…"],
  ["a Map that another function fills", `const table = new Map(); export function add(k, v) { table.set(k, v); }`, `(s) => (table.has(s.text) ? "a" : END)`, ">__end__ | >a"],
  ["options that a helper changes through its parameter", `const options = { fast: false }; function speedUp(o) { o.fast = true; } export const go = () => speedUp(options);`, `() => (options.fast ? "a" : "b")`, ">a | >b"],
  ["a list that a helper fills through its parameter", `const seen = []; function note(list) { list.push(1); } export const go = () => note(seen);`, `() => (seen.length > 0 ? "a" : "b")`, ">a | >b"],
  ["a variable set before a throw", ``, `() => { let to = "a"; try { to = "b"; model.check(); to = "c"; } catch {} return to; }`, ">a | >b | >c"],
  ["a variable set in finally", ``, `() => { let to = "a"; try { model.check(); } finally { to = "b"; } return to; }`, ">b"],
  ["a state value read again after it is assigned", ``, `(s) => { if (s.count > 1) return "a"; s.count = model.next(); return s.count > 1 ? "b" : "c"; }`, "[!count<=1] >a | [count<=1] >b | [count<=1] >c"],
  ["two random numbers", ``, `() => (Math.random() < 0.5 ? "a" : Math.random() < 0.5 ? "b" : "c")`, ">a | >b | >c"],
  ["a stateful method called twice", ``, `() => (model.next() ? "a" : model.next() ? "b" : "c")`, ">a | >b | >c"],
  ["a loose comparison", `const limit = "1";`, `() => (limit == 1 ? "a" : "b")`, ">a | >b"],
  ["a getter", `const settings = { get fast() { return model.fast; } };`, `() => (settings.fast ? "a" : "b")`, ">a | >b"],
  ["a list sorted in place", ``, `() => { const all = ["b", "a"]; all.sort(() => Math.random() - 0.5); return all[0]; }`, ">…"],
  ["the arguments object", `function pick() { return arguments[0]; }`, `() => pick("a")`, ">…"],
  ["a do-while loop", ``, `(s) => { let to; do { to = "a"; } while (model.more()); return to; }`, ">a"],
  ["a variable that every case of a switch sets", ``, `(s) => { let to; switch (s.text) { case "x": to = "a"; break; case "y": to = "b"; break; } return to; }`, "[!text=x text=y] >b | [text=x] >a"],
  ["a variable that a callback sets", ``, `async () => { let to; await model.run(() => { to = "a"; }); return to; }`, ">a"],
  ["a helper that always throws", `function fail() { throw new Error(); }`, `(s) => { if (s.text) return "a"; fail(); }`, "[text] >a"],
  ["a value that may be a Send or a name", ``, `(s) => s.text || new Send("a", {})`, "[!text] >a* | [text] >…"],
])("%s", async (_what, before, router, outcomes) => {
  const [graph] = await graphsOf(`${HEAD}${before}\nnew StateGraph(State).addConditionalEdges(START, ${router}).compile();`);
  expect(printOutcomes(graph!.routers[0]!)).toBe(outcomes);
});

// prettier-ignore
test.each([
  ["a builder compiled twice", `const g = new StateGraph(State).addNode("a", step); g.compile(); g.addNode("b", step); g.compile();`, "a b"],
  ["a builder kept in an unknown object", `const g = new StateGraph(State); lost.builder = g; lost.extend(); g.compile();`, "+nodes +edges"],
  ["a hook that a subclass may override", `export abstract class Flow { abstract wire(g); build() { const g = new StateGraph(State); this.wire(g); return g.compile(); } }`, "+nodes +edges"],
  ["a builder field with an abstract step", `export abstract class Flow { g = new StateGraph(State); abstract wire(); build() { this.wire(); return this.g.compile(); } }`, "+nodes +edges"],
  ["a fluent class whose methods are called elsewhere", `export class Flow { g = new StateGraph(State); add(n) { this.g.addNode(n, step); } build() { return this.g.compile(); } }`, "+nodes"],
  ["an edge after a nested early return", `export function build(a, b) { const g = new StateGraph(State); if (a) { if (b) return g.addEdge(START, "x").compile(); } return g.addEdge(START, "y").compile(); }`, "START>x[?] START>y[?]"],
])("%s", async (_what, code, shape) => {
  expect(printShape((await graphsOf(HEAD + code))[0]!)).toBe(shape);
});

test("edges under tests that exclude each other have conditions that do", async () => {
  const [graph] = await graphsOf(`${HEAD}export function build(a, b) {
    const g = new StateGraph(State);
    if (a || b) g.addEdge(START, "x");
    if (!a) if (!b) g.addEdge(START, "y");
    return g.compile();
  }`);
  const [x, y] = graph!.edges.map(({ when }) => when);
  expect(y).toContainEqual({ ...x![0], holds: false });
});
