"""The graph's store, where it is kept in memory. It starts empty in a replay, so a tool's writes are made again."""

import sys
from typing import Any

from .internals import CONF

MEMORY_MODULE = "langgraph.store.memory"
# Stands for a channel's name among a tool's writes. LangGraph reserves such names.
STORE = "__store__"


def memory_store() -> Any:
    """None outside a graph, and for a subclass or any other store, which may outlast the process."""
    config = sys.modules["langchain_core.runnables.config"].var_child_runnable_config.get() or {}
    store = getattr(config.get(CONF, {}).get("__pregel_runtime"), "store", None)
    return store if type(store).__module__ == MEMORY_MODULE else None


def put_again(operations: list[Any]) -> None:
    """Each of `operations` is a list of the fields of a `PutOp`."""
    if operations and (store := memory_store()):
        store.batch([sys.modules["langgraph.store.base"].PutOp(*fields) for fields in operations])
