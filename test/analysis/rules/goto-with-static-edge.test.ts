import { testRule } from "./support/check";

const GRAPH = `new StateGraph(MessagesAnnotation).addNode("a", () => ({})).addNode("b", () => ({})).addEdge(START, "pick")`;
const PY_GRAPH = `g = StateGraph(MessagesState).add_node("a", lambda s: {}).add_node("b", lambda s: {}).add_edge(START, "pick")`;

testRule("goto-with-static-edge", {
  javascript: {
    "an edge elsewhere": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "a" })).addEdge(«"pick", "b"»).compile();`,
    "a goto that is reassigned to END": `
      function pick(s) { let goto = "a"; if (s.messages.length > 9) goto = END; return new Command({ goto }); }
      ${GRAPH}.addNode("pick", pick).addEdge(«"pick", "a"»).compile();`,
    "a Send to the edge's own target": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: new Send("a", {}) })).addEdge(«"pick", "a"»).compile();`,
    "an edge to the goto's target": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: ["a", "b"] })).addEdge("pick", "a").compile();`,
    "an edge to END": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "a" })).addEdge("pick", END).compile();`,
    "an edge to a deferred node": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "a" }))
        .addNode("last", () => ({}), { defer: true }).addEdge("pick", "last").compile();`,
    "a goto for the parent": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "up", graph: Command.PARENT })).addEdge("pick", "a").compile();`,
    "a router that always goes elsewhere": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: «"a"» })).addConditionalEdges("pick", () => "b").compile();`,
    "a router that can end": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "a" })).addConditionalEdges("pick", () => (done() ? END : "b")).compile();`,
    "a router that can repeat the goto": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: "a" })).addConditionalEdges("pick", () => (done() ? "a" : "b")).compile();`,
    "a computed goto whose ends lead elsewhere": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: lookUp() }), { ends: ["a", "b"] }).addEdge(«"pick", "a"»).compile();`,
    "an unknown goto": `
      ${GRAPH}.addNode("pick", () => new Command({ goto: lookUp() })).addEdge("pick", "a").addEdge("a", "b").compile();`,
    "a goto and an edge for different settings": `
      const fast = process.env.FAST;
      const builder = ${GRAPH}.addNode("pick", () => (fast ? new Command({ goto: "a" }) : {}));
      if (!fast) builder.addEdge("pick", "b");
      builder.compile();`,
  },
  python: {
    "an edge elsewhere": `
      ${PY_GRAPH}
      g.add_node("pick", lambda s: Command(goto="a")).add_edge(«"pick", "b"»).compile()`,
    "a computed goto, where nothing else leads to a node": `
      ${PY_GRAPH}
      g.add_node("pick", lambda s: Command(goto=look_up())).add_edge(«"pick", "b"»).compile()`,
    "a finish point": `
      ${PY_GRAPH}
      g.add_node("pick", lambda s: Command(goto="a")).set_finish_point("pick").compile()`,
  },
});
