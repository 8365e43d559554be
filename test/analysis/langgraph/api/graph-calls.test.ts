// What the model says about each call of a compiled graph.
import { expect, test } from "vitest";
import { graphOf } from "../../support/reading";

const PYTHON = `from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
builder = StateGraph(MessagesState).add_node("a", lambda state: {}).add_edge(START, "a")
`;

test("a call has its method, input, config and context", async () => {
  const { compilations } = await graphOf({
    "main.py": `${PYTHON}
with SqliteSaver.from_conn_string("db") as saver:
    graph = builder.compile(checkpointer=saver).with_config(tags=[])
    config = {"configurable": {"thread_id": "1"}, "recursion_limit": 5}
    graph.invoke({"messages": []}, config, context={"user": 1})
    graph.astream(Command(resume=1), **options)
    graph.get_state(config)`,
  });
  expect(compilations).toMatchObject([
    {
      checkpointer: "yes",
      saver: { className: "SqliteSaver", isSyncOnly: true, isInMemory: false },
      boundConfigs: [{ keys: [{ text: "tags" }] }],
      invocations: [{ method: "invoke" }, { method: "astream" }],
      calls: [
        {
          input: [{ text: "messages" }],
          config: {
            keys: [{ text: "configurable" }, { text: "recursion_limit" }],
            configurable: [{ text: "thread_id" }],
            complete: true,
          },
          context: "yes",
          isAsync: false,
        },
        { resumes: true, isAsync: true, config: { complete: false }, context: "unknown" },
        { action: "read", config: { complete: true } },
      ],
    },
  ]);
});

test("calls are found in functions that nothing calls, and in the files that import a graph with a saver", async () => {
  const { compilations } = await graphOf({
    "main.py": `${PYTHON}
graph = builder.compile(checkpointer=SqliteSaver(connection))
@app.post("/ask")
def ask(request):
    return graph.stream({})
@tool
def search(query: str):
    return graph.batch([{}]), graph.invoke({})`,
    "other.py": "from main import graph as app\napp.ainvoke({})",
  });
  expect(compilations[0]!.calls.map(({ method, place }) => `${method} ${place}`)).toEqual([
    "stream outside",
    "batch maybe-node",
    "invoke maybe-node",
    "ainvoke outside",
  ]);
});

test("a caller that cannot be followed leaves the graph as well known as it was", async () => {
  const graph = await graphOf({
    "main.py": `${PYTHON}
graph = builder.compile()
def debug():
    inspect_builder(builder)
    return builder.compile().invoke({})`,
  });
  expect(graph.unknown).toEqual([]);
});
