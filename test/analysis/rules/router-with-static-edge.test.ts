import { afterPrelude, testRule } from "./support/check";

const JAVASCRIPT = `
  const idle = () => ({});
  const builder = new StateGraph(Annotation.Root({ ok: Annotation<boolean> })).addNode({ a: idle, b: idle, c: idle }).addEdge(START, "a");`;

const PYTHON = `
  class State(TypedDict):
      ok: bool
  def idle(state):
      return {}
  builder = StateGraph(State).add_node("a", idle).add_node("b", idle).add_node("c", idle).add_edge(START, "a")`;

testRule("router-with-static-edge", {
  javascript: afterPrelude(JAVASCRIPT, {
    "a choice between the target and END": `builder.«addEdge("a", "b")».addConditionalEdges("a", (state) => (state.ok ? "b" : END)).compile();`,
    "a router that never names the target": `builder.addEdge("a", "b").addConditionalEdges("a", (state) => (state.ok ? "c" : END)).compile();`,
    "a router that returns lists": `builder.addEdge("a", "b").addConditionalEdges("a", (state) => (state.ok ? ["b", "c"] : ["b"])).compile();`,
    "an edge to END": `builder.addEdge("a", END).addConditionalEdges("a", (state) => (state.ok ? "b" : END)).compile();`,
    "an edge or a router, by a setting": `
      if (process.env.ALWAYS) builder.addEdge("a", "b");
      else builder.addConditionalEdges("a", (state) => (state.ok ? "b" : END));
      builder.compile();`,
  }),
  python: afterPrelude(PYTHON, {
    "a path map": `builder.«add_edge("a", "b")».add_conditional_edges("a", lambda state: state["ok"], {True: "b", False: "c"}).compile()`,
    "a deferred target": `builder.add_node("last", idle, defer=True).add_edge("a", "last").add_conditional_edges("a", lambda state: "b" if state["ok"] else "last").compile()`,
    "a Send": `builder.add_edge("a", "b").add_conditional_edges("a", lambda state: Send("b", {}) if state["ok"] else END).compile()`,
  }),
});
