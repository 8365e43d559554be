# `answer` declares `keywords` in its parameter's schema. The key is private: it is not in the input or the result.
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph


class Input(TypedDict):
    question: str


class Output(TypedDict):
    reply: str


class Overall(Input, Output):
    pass


class Private(TypedDict):
    keywords: list[str]


def extract(state: Input) -> dict[str, Any]:
    return {"keywords": [word for word in state["question"].split() if len(word) > 5]}


def answer(state: Private) -> Output:
    return {"reply": f"Articles on: {', '.join(state.get('keywords', [])) or 'nothing'}"}


builder = StateGraph(Overall, input_schema=Input, output_schema=Output)
builder.add_node(extract)
builder.add_node(answer)
builder.add_edge(START, "extract")
builder.add_edge("extract", "answer")
graph = builder.compile()

print(graph.invoke({"question": "How do reducers merge updates"}))
