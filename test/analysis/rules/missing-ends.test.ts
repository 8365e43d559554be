import { testRule } from "./support/check";

const GRAPH = `new StateGraph(MessagesAnnotation).addNode("b", () => ({})).addEdge(START, "a")`;
const GOTO = `() => new Command({ goto: "b" })`;

testRule("missing-ends", {
  javascript: {
    "no ends": `
      ${GRAPH}.addNode(«"a"», ${GOTO}).compile();`,
    "ends that lack it": `
      ${GRAPH}.addNode(«"a"», ${GOTO}, { ends: [END] }).compile();`,
    "a computed goto": `
      ${GRAPH}.addNode(«"a"», () => new Command({ goto: lookUp() })).compile();`,
    "from a subgraph": `
      const sub = new StateGraph(MessagesAnnotation).addNode("up", () => new Command({ goto: "b", graph: Command.PARENT }));
      ${GRAPH}.addNode(«"a"», sub.addEdge(START, "up").compile()).compile();`,
    listed: `
      ${GRAPH}.addNode("a", ${GOTO}, { ends: ["b"] }).compile();`,
    "also the target of an edge": `
      ${GRAPH}.addNode("a", ${GOTO}).addEdge(START, "b").compile();`,
    "hidden by a router with no path map": `
      ${GRAPH}.addNode("a", ${GOTO}).addConditionalEdges("a", () => END).compile();`,
    "ends that are unknown": `
      ${GRAPH}.addNode("a", ${GOTO}, { ends: destinations() }).compile();`,
  },
  python: {
    "is not needed": `
      StateGraph(MessagesState).add_node("a", lambda s: Command(goto="b")).add_node("b", lambda s: {}).add_edge(START, "a").compile()`,
  },
});
