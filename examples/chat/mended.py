# The messages reducer merges by id, so the edit replaces its original and the removals prune the history.
import re
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages


class Chat(TypedDict):
    messages: Annotated[list[BaseMessage], add_messages]


def redact(state: Chat) -> Chat:
    question = state["messages"][-1]
    return {"messages": [HumanMessage(re.sub(r"\d{16}", "[card]", str(question.content)), id=question.id)]}


def answer(state: Chat) -> Chat:
    question = state["messages"][-1]
    return {"messages": [AIMessage(f"Noted: {question.content}", id=f"re-{question.id}")]}


def prune(state: Chat) -> Chat:
    return {"messages": [RemoveMessage(id=str(message.id)) for message in state["messages"][:-4]]}


builder = StateGraph(Chat)
builder.add_sequence([redact, answer, prune])
builder.add_edge(START, "redact")
graph = builder.compile(checkpointer=InMemorySaver())

questions = ["I was charged twice", "My card is 4000123412341234", "Please refund one charge"]
for turn, text in enumerate(questions, 1):
    result = graph.invoke({"messages": [HumanMessage(text, id=f"q{turn}")]}, {"configurable": {"thread_id": "billing"}})
    print(f"Turn {turn}: {len(result['messages'])} messages")
