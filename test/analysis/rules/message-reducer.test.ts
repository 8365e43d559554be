import { testRule } from "./support/check";

testRule("message-reducer", {
  javascript: {
    "typed as messages": `
      const State = Annotation.Root({ chat: Annotation<BaseMessage[]>({ reducer: «(a, b) => a.concat(b)» }) });
      new StateGraph(State).addNode("a", () => ({})).addEdge(START, "a").compile();`,
    "untyped, but given messages": `
      const State = Annotation.Root({ chat: Annotation({ reducer: «(a, b) => [...a, ...b]» }) });
      new StateGraph(State).addNode("a", () => ({ chat: [new AIMessage({ id: crypto.randomUUID(), content: "Hi" })] })).addEdge(START, "a").compile();`,
    "an edit by id": `
      const State = Annotation.Root({ chat: Annotation<BaseMessage[]>({ reducer: (a, b) => a.concat(b) }) });
      const redact = (s) => ({ «warning|chat»: [new AIMessage({ id: s.chat.at(-1).id, content: "Hidden" })] });
      new StateGraph(State).addNode("a", redact).addEdge(START, "a").compile();`,
    "strings named messages": `
      const State = Annotation.Root({ messages: Annotation<string[]>({ reducer: (a, b) => a.concat(b), default: () => [] }) });
      new StateGraph(State).addNode("a", () => ({ messages: ["Hi"] })).addEdge(START, "a").compile();`,
    "a removal under the messages reducer": `
      new StateGraph(MessagesAnnotation).addNode("a", () => ({ messages: [new RemoveMessage({ id: "1" })] })).addEdge(START, "a").compile();`,
  },
  python: {
    "operator.add on messages": `
      class State(TypedDict):
          messages: Annotated[list[AnyMessage], «operator.add»]
      StateGraph(State).add_node("a", lambda s: {"messages": [AIMessage("Hi")]}).add_edge(START, "a").compile()`,
    add_messages: `
      StateGraph(MessagesState).add_node("a", lambda s: {"messages": [RemoveMessage(id="1")]}).add_edge(START, "a").compile()`,
  },
});
