import { describe, expect, test } from "vitest";
import { graphsOf, IMPORTS, printOutcomes, STATE } from "../../support/reading";

async function nodeOf(action: string, before = "") {
  const source = `${IMPORTS}import { AIMessage, RemoveMessage } from "@langchain/core/messages";
    import { model, merge } from "a-package"; import { lost } from "./lost";
    ${STATE}${before}
    new StateGraph(State).addNode("node", ${action}).compile();`;
  return (await graphsOf(source)).at(-1)!.nodes[0]!;
}

type Case = [what: string, action: string, outcomes: string, before?: string];

function check(cases: Case[]) {
  test.each(cases)("%s", async (_what, action, outcomes, before) => {
    expect(printOutcomes(await nodeOf(action, before))).toBe(outcomes);
  });
}

// prettier-ignore
describe("the keys that a node writes", () => check([
  ["a variable that is added to", `(s) => { const u = { text: "a" }; if (s.count > 1) u.count = 0; return u; }`, "text count[!count<=1]"],
  ["a conditional spread", `(s) => ({ ...(s.text && { count: 1 }), ...(s.count ? {} : { text: "" }) })`, "count[text] text[!count]"],
  ["the whole state, with one key replaced", `(s) => ({ ...s, count: 1 })`, "count text:same items:same"],
  ["the rest of the state", `({ items, ...rest }) => rest`, "text:same count:same"],
  ["a deleted key", `(s) => { const u = { ...s }; delete u.items; return u; }`, "text:same count:same"],
  ["a helper's result", `(s) => fail("x")`, "text", `const fail = (text) => ({ text });`],
  ["a helper that fills its argument", `(s) => { const u = {}; fill(u); return u; }`, "text", `function fill(u) { u.text = "a"; }`],
  ["a long helper that fills its argument", `(s) => { const u = {}; fill(u); return u; }`, "text", `function fill(u) { /*${" ".repeat(400)}*/ u.text = "a"; }`],
  ["a long helper that fills its argument and returns a count", `(s) => { const u = {}; const n = fill(u); return u; }`, "text", `function fill(u) { /*${" ".repeat(400)}*/ u.text = "a"; return 1; }`],
  ["a key from a factory's argument", `writer("text")`, "text", `const writer = (key) => () => ({ [key]: 1 });`],
  ["a wrapper that passes its arguments on", `timed((s) => ({ count: s.count + 1 }))`, "count:extended", `const timed = (f) => async (...args) => { try { return await f(...args); } finally { console.log(1); } };`],
  ["a bound method that calls a subclass's", `agent.run.bind(agent)`, "text", `class Base { run(s) { return this.work(s); } work() { throw 1; } } class Agent extends Base { work() { return { text: "a" }; } } const agent = new Agent();`],
  ["a promise chain", `(s) => model.invoke(s.text).then((text) => ({ text: "a" })).catch(() => ({ count: 0 }))`, "count | text"],
  ["both sides of try and catch", `async () => { try { return { text: await model.invoke() }; } catch { return { count: 1 }; } }`, "count | text"],
  ["a switch that falls through", `(s) => { switch (s.text) { case "a": case "b": return { count: 1 }; case "c": break; default: return {}; } return { items: [] }; }`, "[!text=a !text=b !text=c] | [!text=a !text=b text=c] items | [!text=a text=b] count | [text=a] count"],
  ["a retry loop", `async () => { for (let i = 0; i < 3; i++) { try { return { text: await model.invoke() }; } catch {} } return { count: 0 }; }`, "count | text"],
  ["Object.assign", `(s) => Object.assign({}, { text: "a" }, { count: 1 })`, "text count"],
  ["keys from a known list", `() => Object.fromEntries(["text", "count"].map((key) => [key, null]))`, "text count"],
  ["an accumulator over an unknown list", `(s) => s.items.reduce((all, item) => { all.text = item; return all; }, { text: "" })`, "text"],
  ["a callback of unknown code", `async () => { const u = {}; await model.stream({ onToken(t) { u.text = t; } }); return u; }`, "text[?]"],
  ["a logger does not change its argument", `() => { const u = { text: "a" }; lost.logger.info(u); console.log(u); return u; }`, "text"],
]));

// prettier-ignore
describe("what stays unknown", () => check([
  ["a model's result", `(s) => model.invoke(s.text)`, "… >…"],
  ["a spread of one", `async () => ({ text: "a", ...(await model.invoke()) })`, "text …"],
  ["a computed key", `(s) => ({ [s.text]: 1 })`, "…"],
  ["a missing import", `lost`, "… >…"],
  ["an unknown wrapper", `model.wrap(() => ({ text: "a" }))`, "… >…"],
  ["an update given to unknown code", `() => { const u = {}; lost(u); return u; }`, "…"],
  ["an update merged into by a package", `(s) => { const u = {}; merge(u, s); return u; }`, "…"],
  ["endless recursion", `function again(s) { return again(s); }`, "… >…"],
  ["a counter that outlives the call", `() => (++calls < 3 ? { text: "a" } : { count: 1 })`, "count | text", `let calls = 0;`],
  ["a flag that another function sets", `() => (ready ? { text: "a" } : {})`, "- | text", `let ready = false; export function start() { ready = true; }`],
  ["a list that another function fills", `() => (seen.length ? { text: "a" } : {})`, "- | text", `const seen = []; export function note(x) { seen.push(x); }`],
  ["a field that another method sets", `() => job.run()`, "- | text", `class Job { done = false; finish() { this.done = true; } run() { return this.done ? { text: "a" } : {}; } } const job = new Job();`],
  ["a flag set in a loop", `(s) => { let found = false; for (const item of s.items) if (item) found = true; return found ? { text: "a" } : {}; }`, "- | text"],
  ["a total from a loop", `(s) => { let n = 0; s.items.forEach(() => n++); return n > 5 ? { text: "a" } : {}; }`, "- | text"],
  ["a total from a loop, compared exactly", `(s) => { let n = 0; for (const item of s.items) n += 1; return n === 5 ? { text: "a" } : {}; }`, "- | text"],
  ["a field counted up in a loop", `(s) => { const seen = { n: 0 }; for (const item of s.items) seen.n++; return seen.n > 5 ? { text: "a" } : {}; }`, "- | text"],
]));

// prettier-ignore
describe("how a value relates to the old one", () => check([
  ["old and new items", `(s) => ({ items: [...(s.items ?? []), "a"] })`, "items:extended"],
  ["concat", `(s) => ({ items: s.items.concat("a") })`, "items:extended"],
  ["a copy that is pushed to", `(s) => { const items = s.items.slice(); items.push("a"); return { items }; }`, "items:extended"],
  ["the list itself, pushed to", `(s) => { s.items.push("a"); return { items: s.items }; }`, "items:extended"],
  ["a selection", `(s) => ({ items: s.items.filter((item) => item) })`, "items:subset"],
  ["the last few and a new one", `(s) => ({ items: [...s.items.slice(-2), "a"] })`, "items:subset"],
  ["what follows the old items", `(s) => ({ items: [...s.items, "a"].slice(s.items.length) })`, "items:unknown"],
  ["the first few", `(s) => ({ items: s.items.slice(0, 5) })`, "items:subset"],
  ["the new last item", `(s) => ({ items: [...s.items, "a"].slice(-1) })`, "items"],
  ["changed copies of the old items", `(s) => ({ items: s.items.map((item) => ({ ...item, done: true })) })`, "items:subset"],
  ["something for each old item", `(s) => ({ items: s.items.map((item) => item.id) })`, "items:derived"],
  ["a subgraph's list", `async (s) => ({ items: (await inner.invoke(s)).items })`, "items:extended", `const inner = new StateGraph(Annotation.Root({ items: Annotation({ reducer: (a, b) => a.concat(b) }) })).compile();`],
  ["a reply to the old items", `async (s) => ({ items: [await model.invoke(s.items)] })`, "items"],
  ["unknown code given the old items", `(s) => ({ items: model.trim(s.items) })`, "items:unknown"],
  ["a longer text", "(s) => ({ text: `${s.text}!` })", "text:extended"],
]));

// prettier-ignore
describe("commands", () => check([
  ["every value of a goto variable", `(s) => { let goto = "a"; if (s.text) goto = END; return new Command({ goto }); }`, "[!text] >a | [text] >__end__"],
  ["a goto assigned in a loop", `(s) => { let goto = "a"; for (const item of s.items) { if (item) { goto = "b"; break; } } return new Command({ goto }); }`, ">a | >b"],
  ["a goto from the state", `(s) => new Command({ goto: s.text, update: { count: 1 } })`, "count >…"],
  ["the parent graph", `() => new Command({ goto: "a", graph: Command.PARENT })`, ">^a"],
  ["a list of commands and updates", `() => [new Command({ goto: "a", update: { text: "a" } }), { text: "b" }]`, "text text >a"],
  ["a lone Send", `() => new Send("a", {})`, ">a*"],
  ["an update as pairs", `() => new Command({ update: [["text", "a"]] })`, "text"],
]));

// prettier-ignore
describe("results that are no update", () => check([
  ["END on one side", `(s) => (s.text ? END : {})`, "[!text] | [text] invalid:end"],
  ["a message", `() => new AIMessage("a")`, "invalid:message"],
  ["messages", `() => [new AIMessage("a")]`, "invalid:messages"],
  ["a chat model's reply", `(s) => new ChatOpenAI().bindTools([]).invoke(s.items)`, "invalid:message", `import { ChatOpenAI } from "@langchain/openai";`],
  ["a text", "(s) => `${s.count} left`", "invalid:string"],
  ["Sends alone", `() => [new Send("a", {})]`, "invalid:list"],
  ["false is no update", `(s) => s.text && { count: 1 }`, "[!text] | [text] count"],
]));

test("reads, changes in place and interrupts are found through helpers", async () => {
  const node = await nodeOf(
    `(state) => { ask(state); state.count = 1; const [first] = state.items; first.done = true; [...state.items].sort(); }`,
    `function ask({ text }) { return interrupt(text); }`,
  );
  expect(node.reads.map(({ text }) => text)).toEqual(["text", "items", "items"]);
  expect(node.readsUnknown).toBe(false);
  expect(node.mutations.map(({ key, kind }) => `${kind} ${key}`)).toEqual(["assign count", "nested items"]);
  expect(node.interrupts).toHaveLength(1);
});

test("a state that reaches unknown code may be read in any way", async () => {
  expect((await nodeOf(`(s) => { model.invoke({ s }); }`)).readsUnknown).toBe(true);
});

test("a write tells new messages from edits and removals", async () => {
  const kinds = [
    `new AIMessage({ id: model.id() })`,
    `new AIMessage({ id: s.items.at(-1).id })`,
    `...s.items.map(({ id }) => new RemoveMessage({ id }))`,
  ];
  const nodes = await Promise.all(kinds.map((item) => nodeOf(`(s) => ({ items: [${item}] })`)));
  expect(nodes.map((node) => node.outcomes[0]?.writes[0]?.messages)).toEqual(["new", "edit", "removal"]);
});

test("the whole state is written where a helper returns it", async () => {
  const source = `${IMPORTS}${STATE}const work = (given) => given;
    new StateGraph(State).addNode("node", async (s) => { const result = await work(s); return result; }).compile();`;
  const { start, end } = (await graphsOf(source))[0]!.nodes[0]!.outcomes[0]!.writes[0]!.value;
  expect(source.slice(start, end)).toBe("given");
});
