import { testRule } from "./support/check";

const GRAPH = `new StateGraph(Annotation.Root({ kind: Annotation<string>, kinds: Annotation<string[]> }))
  .addNode({ a: () => ({}), b: () => ({}), join: () => ({}) })`;
const PY_GRAPH = `StateGraph(MessagesState).add_node("a", lambda s: {}).add_node("b", lambda s: {}).add_node("join", lambda s: {})`;

testRule("stalled-join", {
  javascript: {
    "a route by a string key": `
      ${GRAPH}.addConditionalEdges(START, (s) => s.kind, ["a", "b"]).addEdge(["a", "b"], «"join"»).compile();`,
    "a route by a list key": `
      ${GRAPH}.addConditionalEdges(START, (s) => s.kinds, ["a", "b"]).addEdge(["a", "b"], "join").compile();`,
    "both or neither": `
      ${GRAPH}.addConditionalEdges(START, () => (more() ? ["a", "b"] : END)).addEdge(["a", "b"], "join").compile();`,
    "both on one route": `
      ${GRAPH}.addConditionalEdges(START, () => (more() ? ["a", "b"] : "a")).addEdge(["a", "b"], «info|"join"»).compile();`,
    "both in different turns of a cycle": `
      const route = () => (more() ? "a" : "b");
      ${GRAPH}.addConditionalEdges(START, route).addConditionalEdges("a", route).addEdge(["a", "b"], "join").compile();`,
    "a turn that cannot differ from the last": `
      const route = (s) => (s.kind === "a" ? "a" : "b");
      ${GRAPH}.addConditionalEdges(START, route).addConditionalEdges("a", route).addEdge(["a", "b"], «"join"»).compile();`,
  },
  python: {
    "a source that may throw": `
      def check(state):
          if not state["messages"]:
              raise ValueError("Nothing to check")
          return {}
      builder = StateGraph(MessagesState).add_node(check).add_node("look", lambda s: {}).add_node("both", lambda s: {})
      builder.add_edge(START, "check").add_edge(START, "look").add_edge(["check", "look"], "both").compile()`,
    "exclusive routes": `
      ${PY_GRAPH}.add_conditional_edges(START, lambda s: "a" if more() else "b").add_edge(["a", "b"], «"join"»).compile()`,
  },
});
