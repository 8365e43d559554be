import { testRule } from "./support/check";

const GRAPH = `new StateGraph(Annotation.Root({ ...MessagesAnnotation.spec, n: Annotation<number>, list: Annotation<number[]> })).addEdge(START, "a")`;
const PY_GRAPH = `StateGraph(MessagesState).add_node(a).add_edge(START, "a").compile()`;

testRule("state-mutation", {
  javascript: {
    "lost, and read later": `
      ${GRAPH}.addSequence({ a: (s) => { «s.n = 1»; }, b: (s) => ({ list: [s.n] }) }).compile();`,
    "lost from the result": `
      ${GRAPH}.addNode("a", (s) => { «s.n = 1»; }).compile();`,
    "in a router": `
      ${GRAPH}.addNode("a", (s) => ({ list: [s.n] })).addConditionalEdges("a", (s) => { «s.n += 1»; return END; }).compile();`,
    "a counter in a cycle": `
      ${GRAPH}.addNode("a", () => ({})).addConditionalEdges("a", (s) => («s.n++» > 3 ? END : "a")).compile();`,
    "assigned and returned": `
      ${GRAPH}.addNode("a", (s) => { «hint|s.n = 1»; return s; }).compile();`,
    "scratch space": `
      ${GRAPH}.addNode("a", (s) => { «hint|s.half = s.n / 2»; return { list: [s.half] }; }).compile();`,
    "pushed past the reducer": `
      ${GRAPH}.addNode("a", ({ messages }) => { «messages.push(new AIMessage("Hi"))»; }).compile();`,
    "pushed and returned with no reducer": `
      ${GRAPH}.addNode("a", (s) => { «hint|s.list.push(1)»; return { list: s.list }; }).compile();`,
    "a copy": `
      ${GRAPH}.addNode("a", (s) => { const list = s.list.slice(); list.push(1); return { list }; }).compile();`,
  },
  python: {
    "appended past the reducer": `
      def a(state):
          «state["messages"].append(AIMessage("Hi"))»
      ${PY_GRAPH}`,
    "assigned, while the update adds other items": `
      def a(state):
          «state["messages"] = state["messages"][-1:]»
          return {"messages": [AIMessage("Hi")]}
      ${PY_GRAPH}`,
    "assigned, to be the prompt": `
      def a(state):
          «hint|state["messages"] = state["messages"][-1:]»
          return {"messages": [AIMessage(str(state["messages"]))]}
      ${PY_GRAPH}`,
    "a default for the node's own use, and a counter": `
      class State(MessagesState):
          limit: int
          turns: int
      def a(state):
          if state.get("limit") is None:
              «hint|state["limit"] = 3»
          if not state.get("turns"):
              «state["turns"] = 0»
          state["turns"] += 1
          return {"messages": [AIMessage(str(state["limit"]))]}
      StateGraph(State).add_node(a).add_edge(START, "a").compile()`,
    "a key that nothing sees afterwards": `
      class Result(TypedDict):
          size: int
      def a(state):
          «hint|state["messages"].append(AIMessage("Hi"))»
          return {"size": len(state["messages"])}
      StateGraph(MessagesState, output_schema=Result).add_node(a).add_edge(START, "a").compile()`,
    "a copy": `
      def a(state):
          prompt = list(state["messages"])
          prompt.append(AIMessage("Hi"))
      ${PY_GRAPH}`,
  },
});
