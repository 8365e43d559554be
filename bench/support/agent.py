"""An agent that calls a model and a tool in each turn, for as many turns as its argument says."""

import sys
from typing import Any

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def lookup(key: int) -> str:
    """Finds a key."""
    return f"{key} " * 250


model = ChatOpenAI(model="gpt-4o-mini").bind_tools([lookup])


def agent(state: MessagesState) -> dict[str, Any]:
    return {"messages": model.invoke(state["messages"])}


builder = StateGraph(MessagesState).add_node(agent).add_node("tools", ToolNode([lookup]))
builder.add_edge(START, "agent").add_conditional_edges("agent", tools_condition).add_edge("tools", "agent")
turns = int(sys.argv[1])
script = "\n".join(f'call lookup {{"key":{key}}}' for key in range(turns))
builder.compile().invoke({"messages": script}, {"recursion_limit": 2 * turns + 2})
