import { expect, test } from "vitest";
import { graphOf, IMPORTS, printOutcomes, STATE } from "../../support/reading";

// prettier-ignore
test.each([
  ["early returns", `(s) => { if (s.count < 1) return "a"; if (s.count >= 5) return END; return "b"; }`, "[!count<1 !count<5] >__end__ | [!count<1 count<5] >b | [count<1] >a"],
  ["the same test twice", `(s) => { let to = "a"; if (s.text) to = "b"; return s.text ? to : "c"; }`, "[!text] >c | [text] >b"],
  ["a compound test", `(s) => (s.text && s.count ? "a" : "b")`, "[!text] >b | [text !count] >b | [text count] >a"],
  ["spellings of an empty list", `(s) => (s.items.length > 0 ? (s.items.length ? "a" : "never") : "b")`, "[!length(items)=0] >a | [length(items)=0] >b"],
  ["a list that is added to", `(s) => { const to = ["a"]; if (s.text) to.push("b"); return to; }`, ">a >b[text]"],
  ["a filtered list", `(s) => ["a", "b"].filter((name) => s.items.includes(name))`, `>a[in("a",items)] >b[in("b",items)]`],
  ["a Send for each item", `(s) => s.items.map((item) => new Send("a", { item }))`, ">a**"],
  ["Sends pushed in a loop", `(s) => { const all = []; for (const item of s.items) all.push(new Send(item.big ? "a" : "b", item)); return all; }`, ">a** >b**"],
  ["a Send for the first item", `(s) => s.items.slice(0, 1).map((item) => new Send("a", { item }))`, ">a*[?]"],
  ["a Send for each known item", `() => [1, 2].map((n) => new Send("a", { n }))`, ">a* >a*"],
  ["the first item that fits", `(s) => { for (const item of s.items) if (item) return [new Send("a", item)]; return END; }`, ">__end__ | >a*"],
  ["a table", `(s) => ({ x: "a", y: "b" })[s.text]`, "[!text=x text=y] >b | [text=x] >a"],
  ["a table with a fallback", `(s) => ({ x: "a" })[s.text] ?? END`, "[!text=x] >__end__ | [text=x] >a"],
  ["a switch that its type may exhaust", `(s) => { switch (s.text) { case "x": return "a"; case "y": return "b"; } }`, "[!text=x text=y] >b | [text=x] >a"],
  ["a missing return", `(s) => { if (s.count > 1) return "a"; }`, "[!count<=1] >a | [count<=1] invalid:nothing"],
  ["a boolean", `(s) => s.count > 1, { true: "a", false: "b" }`, "[!count<=1] >true | [count<=1] >false"],
  ["a boolean of two tests", `(s) => s.text && s.count > 1, { true: "a", false: "b" }`, "[!text] >false | [text !count<=1] >true | [text count<=1] >false"],
  ["a state value with a path map", `(s) => s.text, { x: "a", y: "b" }`, "[text=x] ~x | [text=y] ~y"],
  ["a state value with a return type", `(s): "a" | typeof END => s.text`, "[text=__end__] ~__end__ | [text=a] ~a"],
  ["a state value with neither", `(s) => s.text`, ">…"],
  ["a Send to a state value", `(s) => new Send(s.text, s), ["a", "b"]`, "[text=a] ~a* | [text=b] ~b*"],
  ["a state value in a list", `(s) => ["a", s.text ?? "b"], ["a", "b", "c"]`, "[!text=null text=b] ~a ~b | [!text=null text=c] ~a ~c | ~a ~b[text=null]"],
  ["a command", `() => new Command({ goto: "a" })`, "invalid:command"],
])("%s", async (_what, router, outcomes) => {
  const graph = await graphOf(`${IMPORTS}${STATE}new StateGraph(State).addConditionalEdges(START, ${router}).compile();`);
  expect(printOutcomes(graph.routers[0]!)).toBe(outcomes);
});
