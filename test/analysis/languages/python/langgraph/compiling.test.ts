// How nodes are named and added, and how graphs are compiled and invoked.
import { testPrograms } from "../real-runs";

testPrograms([
  [
    "objects that name themselves",
    `
    class Step:
        def __init__(self, name):
            self.__name__ = name
        def __call__(self, state):
            return {"log": [self.__name__]}
    print(StateGraph(State).add_sequence([Step("a"), Step("b")]).set_entry_point("a").compile().invoke({}))`,
    "",
    "{'log': ['a', 'b']}",
  ],
  [
    "nodes that a decorator registers",
    `
    NODES = {}
    def register(action):
        NODES[action.__name__] = action
        return action
    @register
    def a(state): return {"n": 1}
    @register
    def b(state): return {"n": 2}
    fan(State, *NODES.values())`,
    "missing-reducer",
    "InvalidUpdateError",
  ],
  [
    "a checkpointer from a with statement",
    `
    from contextlib import nullcontext
    from langgraph.checkpoint.memory import InMemorySaver
    g = StateGraph(State).add_node("a", lambda s: {"kind": interrupt("?")}).set_entry_point("a")
    with nullcontext(InMemorySaver()) as saver:
        app = g.compile(saver)
        config = {"configurable": {"thread_id": "1"}}
        app.invoke({}, config)
        print(app.invoke(Command(resume="a"), config)["kind"])`,
    "",
    "a",
  ],
  [
    "a result that goes back into its own thread",
    `
    from langgraph.checkpoint.memory import InMemorySaver
    app = StateGraph(State).add_node("a", lambda s: {"log": ["a"]}).set_entry_point("a").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    print(app.invoke(app.invoke({}, config), config))`,
    "duplicate-append",
    "{'log': ['a', 'a', 'a']}",
  ],
]);
