# No schema declares `keywords`, so LangGraph drops that write and `answer` has nothing to look up.
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph


class Input(TypedDict):
    question: str


class Output(TypedDict):
    reply: str


class Overall(Input, Output):
    pass


def extract(state: Input) -> dict[str, Any]:
    return {"keywords": [word for word in state["question"].split() if len(word) > 5]}


def answer(state: Any) -> Output:
    return {"reply": f"Articles on: {', '.join(state.get('keywords', [])) or 'nothing'}"}


builder = StateGraph(Overall, input_schema=Input, output_schema=Output)
builder.add_node(extract)
builder.add_node(answer)
builder.add_edge(START, "extract")
builder.add_edge("extract", "answer")
graph = builder.compile()

print(graph.invoke({"question": "How do reducers merge updates"}))
