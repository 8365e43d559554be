"""LangGraph's private names, and the exceptions that it uses as signals."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

# The probe never imports a LangGraph of its own, so these have no types to check against.
Pregel: TypeAlias = Any
Loop: TypeAlias = Any
Task: TypeAlias = Any
Channel: TypeAlias = Any
Original: TypeAlias = Callable[..., Any]

START = "__start__"
END = "__end__"
ROOT = "__root__"
BRANCH = "branch:to:"
PULL = "__pregel_pull"
SENDS = "__pregel_tasks"
CONF = "configurable"
TASK_ID = "__pregel_task_id"


def is_a(value: object, name: str) -> bool:
    """Whether `value` is an instance of LangGraph's class of this name."""
    return any(base.__name__ == name and base.__module__.startswith("langgraph") for base in type(value).__mro__)


def is_interrupt(error: BaseException | None) -> bool:
    return is_a(error, "GraphInterrupt")


def is_failure(error: BaseException | None) -> bool:
    return isinstance(error, Exception) and not is_a(error, "GraphBubbleUp")


def interrupts_of(error: BaseException | None) -> list[Any]:
    """Nothing for `interrupt_before` and `interrupt_after`, which ask no question."""
    return list(error.args[0]) if error is not None and is_interrupt(error) and error.args else []


def identity_of(pregel: Pregel) -> object:
    """What a graph shares with the copies that `with_config` makes of it."""
    return next(iter(pregel.nodes.values()), pregel)


def builder_of(pregel: Pregel) -> Any:
    """None for a graph of the functional API."""
    return getattr(pregel, "builder", None)


def parent_task_id(loop: Loop) -> str:
    """A graph that a node invokes on a thread of its own is not told the task, but LangChain's context still has it."""
    ambient = sys.modules["langchain_core.runnables.config"].var_child_runnable_config.get() or {}
    return str(loop.config[CONF].get(TASK_ID) or ambient.get(CONF, {}).get(TASK_ID))


def thread_of(loop: Loop) -> str | None:
    thread = loop.config[CONF].get("thread_id")
    return None if thread is None else str(thread)


def end_status(loop: Loop, error: BaseException | None) -> str:
    if is_interrupt(error) or loop.status == "draining" or is_a(error, "GraphDrained"):
        return "interrupted"
    if is_failure(error):
        return "error"
    if error is not None and not isinstance(error, Exception):
        return "aborted"
    return "recursion-limit" if loop.status == "out_of_steps" else "done"
