# `classify` routes with a Command and has no edge of its own, so exactly one agent answers.
import operator
from typing import Annotated, Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Command

Topic = Literal["refund", "general"]


class Ticket(TypedDict, total=False):
    question: str
    answer: str
    log: Annotated[list[str], operator.add]


def classify(state: Ticket) -> Command[Topic]:
    topic: Topic = "refund" if "refund" in state["question"] else "general"
    return Command(goto=topic, update={"log": [f"topic: {topic}"]})


def refund(state: Ticket) -> Ticket:
    return {"answer": "Your refund is on its way.", "log": ["refund issued"]}


def general(state: Ticket) -> Ticket:
    return {"answer": "Have you tried our FAQ?", "log": ["sent to the FAQ"]}


builder = StateGraph(Ticket)
builder.add_node(classify)
builder.add_node(refund)
builder.add_node(general)
builder.add_edge(START, "classify")
graph = builder.compile()

print(graph.invoke({"question": "I want a refund", "log": ["ticket opened"]})["answer"])
