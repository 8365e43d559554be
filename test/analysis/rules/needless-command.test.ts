import { testRule } from "./support/check";

const GRAPH = `new StateGraph(MessagesAnnotation).addEdge(START, "a")`;

testRule("needless-command", {
  javascript: {
    "only an update": `
      ${GRAPH}.addNode("a", () => «new Command({ update: { messages: [] } })»).compile();`,
    "a goto": `
      ${GRAPH}.addNode("a", () => new Command({ update: { messages: [] }, goto: END })).compile();`,
    "for the parent": `
      ${GRAPH}.addNode("a", () => new Command({ update: { messages: [] }, graph: Command.PARENT })).compile();`,
    "options that are unknown": `
      ${GRAPH}.addNode("a", () => new Command({ update: { messages: [] }, ...routing() })).compile();`,
  },
  python: {
    "only an update": `
      StateGraph(MessagesState).add_node("a", lambda s: «Command(update={"messages": []})»).add_edge(START, "a").compile()`,
  },
});
