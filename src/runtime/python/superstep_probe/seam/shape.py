"""The graph as its builder declares it."""

from typing import Any

from ..protocol import Message, present
from ..sources import name_of, source_of
from .channels import merge_kind, reducer_of, state_channels
from .internals import Loop, Pregel, Task, builder_of, is_a


def graph_name(pregel: Pregel) -> str | None:
    """The name that the program gave the graph, if any."""
    name = pregel.name if pregel.name != "LangGraph" else (pregel.config or {}).get("run_name")
    if not name and builder_of(pregel) is None and len(pregel.nodes) == 1:
        # An entrypoint is known by its function.
        name = next(iter(pregel.nodes))
    return str(name) if name else None


def served_name(loop: Loop) -> str | None:
    """The graph's id in langgraph.json, under LangGraph's own server."""
    name = (loop.config.get("metadata") or {}).get("graph_id")
    return name if isinstance(name, str) else None


def functions_of(runnable: Any) -> list[object]:
    """The user's function inside the runnables that LangGraph wraps around it. A `ToolNode` has one for each tool."""
    data = getattr(runnable, "__dict__", {})
    if is_a(runnable, "ToolNode"):
        return [function for tool in runnable.tools_by_name.values() for function in functions_of(tool)]
    if functions := [data[key] for key in ("func", "afunc", "coroutine") if data.get(key)]:
        return functions
    inner = data.get("bound") or data.get("first") or next(iter(data.get("steps") or ()), None)
    # A tool may be a class of the user's.
    return functions_of(inner) if inner is not None else [vars(type(runnable)).get("_run")]


def first_source(runnable: Any) -> Message | None:
    return next(filter(None, map(source_of, functions_of(runnable))), None)


def source_of_task(task: Task) -> Message | None:
    return first_source(task.proc)


def has_async_node(pregel: Pregel) -> bool:
    return any(getattr(node.bound, "func", True) is None for node in pregel.nodes.values())


def subgraph_of(pregel: Pregel, node: str) -> Pregel | None:
    """The graph that is this node."""
    runnable = getattr(pregel.nodes.get(node), "bound", None)
    candidates = (runnable, getattr(runnable, "__dict__", {}).get("bound"))
    return next((candidate for candidate in candidates if is_a(candidate, "Pregel")), None)


def graph_shape(pregel: Pregel, name: str, ancestors: tuple[Pregel, ...] = ()) -> Message:
    builder = builder_of(pregel)
    shape = {"name": name, "channels": [_channel_shape(pregel, channel) for channel in state_channels(pregel)]}
    if builder is None:
        return {
            **shape,
            "nodes": [_node_shape(pregel, node, None, ancestors) for node in pregel.nodes],
            "edges": [],
            "routers": [],
        }
    edges = [([source], target) for source, target in builder.edges] + list(builder.waiting_edges)
    return {
        **shape,
        "nodes": [_node_shape(pregel, node, declared, ancestors) for node, declared in builder.nodes.items()],
        # The builder keeps them in sets, whose order differs from one process to the next.
        "edges": [{"from": sources, "to": target} for sources, target in sorted((list(a), b) for a, b in edges)],
        "routers": [
            {
                "from": source,
                **present(to=list(dict.fromkeys((branch.ends or {}).values())), source=first_source(branch.path)),
            }
            for source, branches in builder.branches.items()
            for branch in branches.values()
        ],
    }


def _node_shape(pregel: Pregel, node: str, declared: Any, ancestors: tuple[Pregel, ...]) -> Message:
    compiled = pregel.nodes.get(node)
    # LangGraph also finds a graph that the node's function refers to.
    found = (graph for graph in getattr(compiled, "subgraphs", ()) if is_a(graph, "Pregel"))
    subgraph = subgraph_of(pregel, node) or next(found, None)
    is_new = subgraph and not any(subgraph is graph for graph in (*ancestors, pregel))
    inner = graph_shape(subgraph, graph_name(subgraph) or node, (*ancestors, pregel)) if is_new else None
    source = first_source(getattr(compiled, "bound", None))
    return {
        "name": node,
        **present(
            source=source or (inner and inner["nodes"] and inner["nodes"][0].get("source")),
            ends=declared and list(declared.ends or ()),
            defer=declared and declared.defer,
            subgraph=inner,
            tools=_tools_of(getattr(compiled, "bound", None)),
        ),
    }


def _tools_of(runnable: Any) -> list[Message]:
    if is_a(runnable, "ToolNode"):
        return [{"name": name, **present(source=first_source(tool))} for name, tool in runnable.tools_by_name.items()]
    data = getattr(runnable, "__dict__", {})
    inner = data.get("bound") or data.get("first")
    return [] if inner is None else _tools_of(inner)


def _channel_shape(pregel: Pregel, name: str) -> Message:
    builder = builder_of(pregel)
    channel = pregel.channels[name]
    reducer = reducer_of(channel)
    is_input = builder is None or name in builder.schemas[builder.input_schema]
    is_output = builder is None or name in builder.schemas[builder.output_schema]
    return {
        "name": name,
        "merge": merge_kind(channel),
        **present(reducer=reducer and {"name": name_of(reducer), **present(source=source_of(reducer))}),
        "input": is_input,
        "output": is_output,
        "private": not is_input and not is_output,
    }
