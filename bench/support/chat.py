"""A graph that adds one message in each superstep. Run as a script, it writes a thread of that many steps."""

import importlib
import sys
from typing import Any

from langgraph.graph import END, START, MessagesState, StateGraph


def reply(state: MessagesState) -> dict[str, Any]:
    return {"messages": [{"role": "ai", "content": f"{len(state['messages'])} {'word ' * 40}"[:200]}]}


def again(state: MessagesState) -> str:
    return "reply" if len(state["messages"]) < int(sys.argv[3]) else END


builder = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply")
graph = builder.add_conditional_edges("reply", again).compile()

if __name__ == "__main__":
    source, thread, steps = sys.argv[1:]
    kind = "Postgres" if "://" in source else "Sqlite"
    saver = getattr(importlib.import_module(f"langgraph.checkpoint.{kind.lower()}"), f"{kind}Saver")
    with saver.from_conn_string(source) as graph.checkpointer:
        graph.checkpointer.setup()
        config = {"configurable": {"thread_id": thread}, "recursion_limit": 2 * int(steps) + 1}
        graph.invoke({"messages": []}, config, durability="sync")
