"""Appends messages of 1 kB, one in each superstep or each Send task, and prints its peak memory in MB."""

import os
import resource
import sys

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Send

workload, count, *saver = sys.argv[1:]
COUNT = int(count)

builder = StateGraph(MessagesState).add_node("reply", lambda _: {"messages": [AIMessage(os.urandom(512).hex())]})
if workload == "steps":
    builder.add_edge(START, "reply")
    builder.add_conditional_edges("reply", lambda state: "reply" if len(state["messages"]) < COUNT else END)
else:
    builder.add_conditional_edges(START, lambda _: [Send("reply", {"index": index}) for index in range(COUNT)])

graph = builder.compile(checkpointer=InMemorySaver() if saver else None)
result = graph.invoke({"messages": []}, {"recursion_limit": COUNT + 1, "configurable": {"thread_id": "1"}})
assert len(result["messages"]) == COUNT
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))
