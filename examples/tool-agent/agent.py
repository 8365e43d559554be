# A support agent that looks an order up and refunds it. Its model is scripted, so it needs no API key.
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode


@tool
def find_order(order: str) -> str:
    """Looks an order up."""
    return "A teapot for 24 euros, delivered broken."


@tool
def refund(order: str) -> str:
    """Refunds an order."""
    print("Paying 24 euros back.")
    return "Refunded."


class ScriptedModel(BaseChatModel):
    """Stands in for a real model. It calls each tool once, then answers. A word counts as a token."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        names = ["find_order", "refund"][sum(message.type == "tool" for message in messages) :][:1]
        words = sum(len(str(message.content).split(" ")) for message in messages)
        message = AIMessage(
            "" if names else "Sorry about the teapot. Your 24 euros are on their way back.",
            tool_calls=[{"id": f"call_{name}", "name": name, "args": {"order": "1042"}} for name in names],
            usage_metadata={"input_tokens": words, "output_tokens": 12, "total_tokens": words + 12},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


class Support(MessagesState):
    letter: str


model = ScriptedModel()


def agent(state: Support) -> dict[str, Any]:
    instructions = SystemMessage("You work for a tea shop. Look an order up before you refund it.")
    return {"messages": [model.invoke([instructions, *state["messages"]])]}


def route(state: Support) -> Literal["tools", "write"]:
    return "tools" if getattr(state["messages"][-1], "tool_calls", None) else "write"


def write(state: Support) -> dict[str, Any]:
    return {"letter": f"Dear customer, {state['messages'][-1].content}"}


builder = StateGraph(Support)
builder.add_node(agent)
builder.add_node("tools", ToolNode([find_order, refund]))
builder.add_node(write)
builder.add_edge(START, "agent")
builder.add_conditional_edges("agent", route)
builder.add_edge("tools", "agent")
builder.add_edge("write", END)
graph = builder.compile()

print(graph.invoke({"messages": [HumanMessage("Order 1042 arrived broken.")]})["letter"])
