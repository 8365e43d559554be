# `stops` has no reducer, so each node's list replaces the one before and only the last stop is left.
from typing import TypedDict

from langgraph.graph import START, StateGraph


class Trip(TypedDict, total=False):
    city: str
    stops: list[str]


def morning(state: Trip) -> Trip:
    return {"stops": [f"{state['city']} market"]}


def afternoon(state: Trip) -> Trip:
    return {"stops": [f"{state['city']} museum"]}


def evening(state: Trip) -> Trip:
    return {"stops": [f"{state['city']} harbour"]}


builder = StateGraph(Trip)
builder.add_sequence([morning, afternoon, evening])
builder.add_edge(START, "morning")
graph = builder.compile()

print(", ".join(graph.invoke({"city": "Lisbon"})["stops"]))
