import { testFixes } from "../support/fixes";

testFixes("python", "duplicate-append", {
  "an earlier result in the input": {
    program: `
      import operator
      from typing import Annotated, TypedDict
      from langgraph.checkpoint.memory import InMemorySaver
      from langgraph.graph import START, StateGraph
      class State(TypedDict):
          log: Annotated[list, operator.add]
      graph = StateGraph(State).add_node("a", lambda s: {"log": ["a"]}).add_edge(START, "a").compile(InMemorySaver())
      config = {"configurable": {"thread_id": "1"}}
      result = graph.invoke({"log": ["1"]}, config)
      print(graph.invoke({"log": ⟦result["log"] + →⟧["2"]}, config))`,
    prints: "{'log': ['1', 'a', '2', 'a']}",
  },
  "comments inside what is removed": {
    program: `
      import operator
      from typing import Annotated, TypedDict
      from langgraph.graph import START, StateGraph
      class State(TypedDict):
          log: Annotated[list, operator.add]
      def a(s):
      ⟦→    # the old ones
      ⟧    return {"log": (⟦s["log"]  # the old ones
                          + →⟧["#1"])}
      print(StateGraph(State).add_node(a).add_edge(START, "a").compile().invoke({"log": ["x"]}))`,
    prints: "{'log': ['x', '#1']}",
    kind: "preferred",
  },
});

testFixes("javascript", "duplicate-append", {
  "an earlier result in the input": {
    program: `
      import { Annotation, MemorySaver, START, StateGraph } from "@langchain/langgraph";
      const State = Annotation.Root({ log: Annotation({ reducer: (a, b) => a.concat(b), default: () => [] }) });
      const builder = new StateGraph(State).addNode("a", () => ({ log: ["a"] })).addEdge(START, "a");
      const graph = builder.compile({ checkpointer: new MemorySaver() });
      const config = { configurable: { thread_id: "1" } };
      const result = await graph.invoke({ log: ["1"] }, config);
      console.log(await graph.invoke({ log: [⟦...result.log, →⟧"2"] }, config));`,
    prints: '{"log":["1","a","2","a"]}',
  },
});

testFixes("python", "missing-checkpointer", {
  "a checkpointer and a thread": {
    program: `
      ⟦→from langgraph.checkpoint.memory import InMemorySaver
      ⟧from langgraph.graph import START, MessagesState, StateGraph
      from langgraph.types import Command, interrupt
      builder = StateGraph(MessagesState).add_node("ask", lambda s: {"messages": [interrupt("Name?")]})
      graph = builder.add_edge(START, "ask").compile(⟦→checkpointer=InMemorySaver()⟧)
      graph.invoke({"messages": []}⟦→, config={"configurable": {"thread_id": "1"}}⟧)
      print(graph.invoke(Command(resume="Ada")⟦→, config={"configurable": {"thread_id": "1"}}⟧)["messages"][0].content)`,
    prints: "Ada",
  },
});

testFixes("javascript", "missing-checkpointer", {
  "a checkpointer and a thread": {
    program: `
      import { Annotation, Command, interrupt, START, StateGraph⟦→, MemorySaver⟧ } from "@langchain/langgraph";
      const builder = new StateGraph(Annotation.Root({ name: Annotation })).addNode("ask", () => ({ name: interrupt("?") }));
      const graph = builder.addEdge(START, "ask").compile(⟦→{ checkpointer: new MemorySaver() }⟧);
      const config = { recursionLimit: 5⟦→, configurable: { thread_id: "1" }⟧ };
      await graph.invoke({}, config);
      console.log(await graph.invoke(new Command({ resume: "Ada" }), config));`,
    prints: '{"name":"Ada"}',
  },
});
