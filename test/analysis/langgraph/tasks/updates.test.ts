// What a node writes, and whether old values come back.
import { testPairs } from "../../support/pairs";

// prettier-ignore
testPairs("javascript", [
  ["old items while there are none", `only((s) => ({ log: ⟦→!⟧s.log.length ? [] : [...s.log, "b"] })).compile();`, "duplicate-append"],
  ["an update cut down to the state's keys", `only((s) => Object.fromEntries(Object.entries({ text: "a", answer: 1 })⟦.filter(([key]) => key in s)→⟧)).compile();`, "unknown-key"],
  ["a client in the state", `new StateGraph(Annotation.Root({ seen: Annotation<⟦Store→Set<string>⟧> })).addNode("a", (s) => { s.seen.add("a"); }).addEdge(START, "a").compile();`, "state-mutation"],
  ["a deep copy", `only((s) => { const copy = structuredClone(s); copy.items.push("a"); return ⟦{ items: copy.items }→copy⟧; }).compile();`, "duplicate-append"],
  ["a copy through JSON", `only((s) => { const copy = JSON.parse(JSON.stringify(s)); copy.items.push("a"); return ⟦{ items: copy.items }→copy⟧; }).compile();`, "duplicate-append"],
]);

// prettier-ignore
testPairs("python", [
  ["the state while its list is empty", `only(lambda s: s if ⟦not→⟧ s["log"] else {}).compile()`, "duplicate-append"],
  ["a set of what was added", `
    seen = set()
    for name in ["a", "a"]:
        if name not in seen:
            g.add_node(name, write)
            ⟦seen.add(name)→⟧
    g.add_edge(START, "a").compile()`, "name-clash"],
  ["a chain that gives text", `
    from langchain_core.output_parsers import StrOutputParser
    from langchain_openai import ChatOpenAI
    chain = ChatOpenAI() | StrOutputParser()
    only(lambda s: ⟦dict(text=chain.invoke("a"))→chain.invoke("a")⟧).compile()`, "invalid-return"],
]);
