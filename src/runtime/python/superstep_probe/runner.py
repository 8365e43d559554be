"""Imports a file and invokes a graph that it exports, as the launch's invocation says.

The arguments are further folders to import from.
"""

import asyncio
import contextlib
import importlib
import importlib.util
import inspect
import json
import pprint
import sys
import uuid
from pathlib import Path
from types import ModuleType
from typing import Any

from . import probe
from .protocol import Message, Refusal
from .seam.internals import Pregel, is_a
from .seam.shape import has_async_node
from .startup import leave_note
from .unpatched import Launch


def import_file(file: Path) -> ModuleType:
    """Imports it under the name that its own relative and absolute imports expect."""
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    first = root
    if root == file.parent and file.is_relative_to(Path.cwd()):
        # A folder with no `__init__.py` is a package too, seen from the working directory.
        root = Path.cwd()
    parts = [part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"]
    sys.path.insert(0, str(root))
    top = None if "." in "".join(parts) else importlib.util.find_spec(parts[0])
    places = [top.origin, *(top.submodule_search_locations or ())] if top else []
    is_named = any(place and file.is_relative_to(place) for place in places)
    if first != root:
        # Once the file's folder is on the path, a module in it such as agent/agent.py would hide the package.
        if is_named:
            importlib.import_module(parts[0])
        sys.path.insert(0, str(first))
    if is_named:
        return importlib.import_module(".".join(parts))
    # The file's name has a dot in it, or is taken by another module.
    spec = importlib.util.spec_from_file_location("__graph__", file)
    if not (spec and spec.loader):
        raise Refusal(f'{file.name} is not a Python file. Set "program" to the file that exports the graph.')
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def exported(module: ModuleType, name: str, file: Path) -> Any:
    if hasattr(module, name):
        return getattr(module, name)
    graphs = [f'"{key}"' for key, value in vars(module).items() if is_a(value, "Pregel") or is_a(value, "StateGraph")]
    advice = f'Set "graph" to one of its graphs: {", ".join(graphs)}.' if graphs else "Assign the graph to that name."
    raise Refusal(f'{file.name} does not export "{name}". {advice}')


async def compiled(value: Any, config: Message, stack: contextlib.AsyncExitStack) -> Pregel | None:
    """A graph, from a graph, a builder, or a function that gives one as LangGraph's own server allows."""
    if inspect.isroutine(value):
        parameters = inspect.signature(value).parameters.values()
        wanted = [one for one in parameters if one.default is one.empty or one.name == "config"]
        value = value(config) if any(one.kind <= one.POSITIONAL_OR_KEYWORD for one in wanted) else value()
    if inspect.isawaitable(value):
        value = await value
    if isinstance(value, contextlib.AbstractAsyncContextManager):
        value = await stack.enter_async_context(value)
    elif isinstance(value, contextlib.AbstractContextManager):
        value = stack.enter_context(value)
    if is_a(value, "StateGraph"):
        return value.compile()
    return value if is_a(value, "Pregel") else None


def supply_memory(graph: Pregel) -> None:
    """Gives it an in-memory checkpointer and store where it has none, as LangGraph's own server does."""
    # `checkpointer=True` is for a subgraph, and means its parent's.
    if graph.checkpointer is None or isinstance(graph.checkpointer, bool):
        graph.checkpointer = importlib.import_module("langgraph.checkpoint.memory").InMemorySaver()
    if graph.store is None:
        graph.store = importlib.import_module("langgraph.store.memory").InMemoryStore()


def runs_async(graph: Pregel) -> bool:
    """An async run takes any node. But some savers have no async form, and before 3.11 it cannot `interrupt()`."""
    if is_a(graph.checkpointer, "SqliteSaver") or is_a(graph.checkpointer, "PostgresSaver"):
        return False
    return has_async_node(graph) or sys.version_info[:2] >= (3, 11)


async def run_turns(value: object, invocation: Message) -> None:
    name, given = invocation["graph"], invocation.get("config", {})
    config = {**given, "configurable": {"thread_id": str(uuid.uuid4()), **given.get("configurable", {})}}
    async with contextlib.AsyncExitStack() as stack:
        graph = await compiled(value, config, stack)
        if graph is None:
            raise Refusal(
                f'"{name}" in {Path(invocation["file"]).name} is not a graph. Set "graph" to the name of a compiled '
                "graph, a StateGraph, an agent, or a function that returns one."
            )
        supply_memory(graph)
        probe.drive(graph, name)
        options = {"config": config, "context": invocation.get("context")}
        turn = {"input": invocation.get("input", {})}
        while "input" in turn:
            if runs_async(graph):
                result = await graph.ainvoke(turn["input"], **options)
            else:
                result = await asyncio.to_thread(graph.invoke, turn["input"], **options)
            print(pprint.pformat(result, width=120, sort_dicts=False), flush=True)
            turn = await asyncio.to_thread(probe.next_turn)


def main() -> None:
    invocation = json.loads(Path(Launch.folder or "", "invocation.json").read_bytes())
    file = Path(invocation["file"])
    sys.path[1:1] = sys.argv[1:]
    sys.argv[:] = [str(file)]
    try:
        # The file is imported before any event loop runs, since it may start one of its own.
        asyncio.run(run_turns(exported(import_file(file), invocation["graph"], file), invocation))
    except Refusal as refusal:
        leave_note(type="refused", message=str(refusal))
        sys.exit(2)


if __name__ == "__main__":
    main()
