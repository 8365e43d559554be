// Graphs that depend on other modules.
import { testPairs } from "../support/pairs";

// prettier-ignore
testPairs("javascript", [
  ["a registry that other modules fill", `import { nodes } from "./registry";
    for (const [name, node] of Object.entries(nodes)) g.addNode(name, node); g.addEdge(START, "a").compile();
    --- registry.ts
    export const nodes = {};`],
  ["StateGraph under another name", `--- lib.ts
    export { StateGraph as Flow } from "@langchain/langgraph";
    --- app.ts
    import { Flow } from "./lib";
    new Flow({ channels: {} }).addNode("a", () => ({})).addEdge("__start__", ⟦"a"→"b"⟧).compile();`, "unknown-node"],
  ["edges in a JSON file", `import flow from "./flow.json"; g.addNode("a", write); for (const [from, to] of flow.edges) g.addEdge(from, to); g.compile();
    --- flow.json
    { "edges": [["__start__", ⟦"a"→"b"⟧]] }`, "unknown-node"],
  ["every export of a barrel", `import * as nodes from "./nodes"; for (const [name, node] of Object.entries(nodes)) g.addNode(name, node).addEdge(START, name); g.compile();
    --- nodes/index.ts
    export * from "./a";
    --- nodes/a.ts
    export const a = () => ({ ⟦text→txt⟧: "a" });`, "unknown-key"],
]);
