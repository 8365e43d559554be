import { expect, test } from "vitest";
import { graphOf, IMPORTS, printChannels, printOutcomes, printShape, STATE } from "../../support/reading";

const HEAD = `${IMPORTS}${STATE}import { z } from "zod"; import { registry } from "@langchain/langgraph/zod";
  import { AIMessage, BaseMessage } from "@langchain/core/messages";
  import { register, traced } from "tracing"; const run = () => ({});\n`;

// prettier-ignore
test.each([
  ["var", `var names = ["a", "b"], i; for (i = 0; i < names.length; i++) g.addNode(names[i], run);`, "a b"],
  ["a compiled enum", `var N; (function (N) { N["A"] = "a"; })(N || (N = {})); g.addNode(N.A, run);`, "a"],
  ["a labelled break", `all: for (const row of [["a", "b"], ["c"]]) for (const n of row) { g.addNode(n, run); break all; }`, "a"],
  ["a labelled continue", `rows: for (const row of [["a", "b"], ["c"]]) { for (const n of row) switch (n) { case "b": continue rows; default: g.addNode(n, run); } g.addNode("z", run); }`, "a c z"],
  ["do and while", `let i = 0; do g.addNode("n" + i, run); while (++i < 2);`, "n0 n1"],
  ["a set of what was added", `const seen = new Set(); for (const n of ["a", "b", "a"]) if (!seen.has(n)) { seen.add(n); g.addNode(n, run); }`, "a b"],
  ["the builder's own nodes", `for (const n of ["a", "b", "a"]) if (!g.nodes[n]) g.addNode(n, run);`, "a b"],
  ["a queue", `const q = ["a", "b", "c"].reverse(); q.pop(); while (q.length) g.addNode(q.shift(), run);`, "c b"],
  ["positions", `const all = Array.of("a", "b"); g.addNode(all[all.indexOf("a") + 1], run).addNode(all.reduceRight((x, y) => x + y), run);`, "b ba"],
  ["a bound method", `const add = g.addNode.bind(g); add("a", run); g.addEdge.apply(g, [START, "a"]);`, "a START>a"],
  ["a zod enum", `const N = z.enum(["a", "b"]); for (const n of N.options) g.addNode(n, run); g.addEdge(N.enum.a, N.enum.b);`, "a b a>b"],
  ["parts of a text", `g.addNode("tax".charAt(0).toUpperCase() + "tax".slice(1), run);`, "Tax"],
  ["numbered slots", `for (const i of Array(2).keys()) g.addNode("n" + i, run);`, "n0 n1"],
  ["a list made from a map", `Array.from(new Map([["a", run]]), ([name, action]) => g.addNode(name, action));`, "a"],
  ["a sorted list", `for (const { n } of [{ n: "b", at: 2 }, { n: "a", at: 1 }].sort((x, y) => x.at - y.at)) g.addNode(n, run);`, "a b"],
  ["a reordered copy", `["a", "b"].toSorted().toReversed().forEach((n, i, all) => g.addEdge(i ? all[i - 1] : START, n));`, "START>b b>a"],
  ["an unknown order", `["a", "b"].toSorted(register).forEach((n, i, all) => g.addEdge(i ? all[i - 1] : START, n));`, "+edges"],
  ["node defaults", `g.setNodeDefaults({ timeout: 5 }).addNode("a", run);`, "a"],
])("builds with %s", async (_name, code, shape) => {
  expect(printShape(await graphOf(`${HEAD}const g = new StateGraph(State); ${code} g.compile();`))).toBe(shape);
});

// prettier-ignore
test.each([
  ["a subclass", `class Flow extends StateGraph { constructor() { super(State); this.addNode("a", run); } } new Flow().addEdge(START, "a").compile();`],
  ["a subclass that overrides", `class Flow extends StateGraph { addNode(name) { return super.addNode(name, run).addEdge(START, name); } } new Flow(State).addNode("a").compile();`],
  ["a static block", `class App { static { App.graph = new StateGraph(State).addNode("a", run).addEdge(START, "a").compile(); } }`],
])("finds the graph of %s", async (_name, code) => {
  const graph = await graphOf(HEAD + code);
  expect([printShape(graph), graph.unknown]).toEqual(["a START>a", []]);
});

// prettier-ignore
test.each([
  ["var", `function node() { var update = { text: "a" }; return update; }`, "text"],
  ["a promise", `const node = () => new Promise((resolve) => setTimeout(() => resolve({ text: "a" })));`, "text"],
  ["a promise that other code resolves", `const node = () => new Promise((resolve) => { register(resolve); resolve({ text: "a" }); });`, "… >…"],
  ["a var that repeats a parameter", `function make(key) { var key = key || "count"; return () => ({ [key]: 1 }); } const node = make("text");`, "text"],
  ["null, which is not undefined", `const make = (x) => () => (x === undefined ? { count: 1 } : { text: "a" }); const node = make(null);`, "text"],
  ["typeof", "const node = (s) => { const r = `${s.count}!`; return typeof r === 'string' ? { text: r } : r; };", "text"],
  ["instanceof Command", `const wrap = (r) => (r instanceof Command ? r : { text: r }); const node = (s) => wrap(s.count ? "a" : new Command({ goto: "b" }));`, "[!count] >b | [count] text"],
  ["instanceof a message", `const node = () => { const r = new AIMessage("a"); return r instanceof AIMessage && BaseMessage.isInstance(r) ? { text: r.text } : r; };`, "text"],
  ["instanceof Array", `const node = () => { const r = ["a"]; return r instanceof Array ? { items: r } : r; };`, "items"],
  ["instanceof a class", `class Done {} const node = () => { const r = new Done(); return r instanceof Done ? { text: "a" } : END; };`, "text"],
  ["a checked name", `const node = (s) => { const to = s.count ? "b" : "old"; return new Command({ goto: ["b"].indexOf(to) < 0 || !Object.hasOwn({ b: 1 }, to) ? END : to }); };`, "[!count] >__end__ | [count] >b"],
  ["Sends from reduce", `const node = (s) => new Command({ goto: s.items.reduce((all) => [...all, new Send("b", {})], []) });`, ">b**"],
  ["Reflect", `const node = () => { const u = { tmp: 1 }; Reflect.deleteProperty(u, "tmp"); Reflect.set(u, "text", "a"); return u; };`, "text"],
  ["JSON", `const node = (state) => JSON.stringify(state);`, "invalid:string"],
  ["a decorator", `const wrap = (method, context) => () => ({ text: method() }); class N { @wrap run() { return "a"; } } const node = new N().run;`, "text"],
  ["a legacy decorator", `function wrap(owner, key, about) { const method = about.value; about.value = () => ({ text: method() }); } class N { @wrap run() { return "a"; } } const node = new N().run;`, "text"],
  ["a package's decorator", `class N { @traced() run() { return { text: "a" }; } } const node = new N().run;`, "text"],
  ["a Send for the first match", `const node = (s) => { const goto = []; for (const item of s.items) if (item) { goto.push(new Send("b", {})); break; } return new Command({ goto }); };`, ">b*[?]"],
  ["a Send for one position", `const node = (s) => new Command({ goto: s.items.filter((_, i) => i === 0).map(() => new Send("b", {})) });`, ">b*[?]"],
])("reads a node with %s", async (_name, code, outcomes) => {
  const { nodes } = await graphOf(`${HEAD}${code} new StateGraph(State).addNode("a", node).compile();`);
  expect(printOutcomes(nodes[0]!)).toBe(outcomes);
});

test("a zod type keeps a reducer that is registered in a statement of its own", async () => {
  const graph = await graphOf(`${HEAD}const meta = { reducer: { fn: (a, b) => a.concat(b) } };
    const [a, b, c] = [1, 2, 3].map(() => z.array(z.string()));
    registry.add(a, meta); b.register(registry, meta);
    new StateGraph(z.object({ a, b, c })).compile();`);
  expect(printChannels(graph)).toBe("a:append b:append c");
});

test("a CommonJS module may be a schema", async () => {
  const graph = await graphOf({
    "main.cjs": `new (require("@langchain/langgraph").StateGraph)(require("./state.cjs")).compile();`,
    "state.cjs": `const { Annotation } = require("@langchain/langgraph"); module.exports = Annotation.Root({ a: Annotation() });`,
  });
  expect(printChannels(graph)).toBe("a");
});

test("a factory that is called too often to read says so", async () => {
  const graph = await graphOf(
    `${HEAD}for (let i = 0; i < 9; i++) new StateGraph(State).addNode("n" + i, run).compile();`,
  );
  expect(graph.unknown.map(({ reason }) => reason)).toEqual(["It is built 9 times, and only the first 8 are read."]);
});
