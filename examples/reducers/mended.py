# Two shops answer in one superstep. Each key has a reducer that suits it: merge, minimum and sum.
import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


def lower(current: int | None, update: int) -> int:
    return update if current is None else min(current, update)


class Search(TypedDict, total=False):
    quotes: Annotated[dict[str, int], operator.or_]
    # A plain `int` would start at 0, which no price is below.
    cheapest: Annotated[int | None, lower]
    requests: Annotated[int, operator.add]


def corner(state: Search) -> Search:
    return {"quotes": {"corner": 42}, "cheapest": 42, "requests": 1}


def outlet(state: Search) -> Search:
    return {"quotes": {"outlet": 35}, "cheapest": 35, "requests": 1}


builder = StateGraph(Search)
builder.add_node(corner)
builder.add_node(outlet)
builder.add_edge(START, "corner")
builder.add_edge(START, "outlet")
graph = builder.compile()

result = graph.invoke({"quotes": {}})
print(f"{result['cheapest']} is the best of {result['requests']} quotes")
