"""The graph as its builder declares it."""

from typing import Any

from ..protocol import Message, present
from ..sources import name_of, source_of
from .channels import merge_kind, reducer_of, state_channels
from .internals import Loop, Pregel, builder_of, is_a


def graph_name(pregel: Pregel) -> str | None:
    """The name that the program gave the graph, if any."""
    name = pregel.name if pregel.name != "LangGraph" else (pregel.config or {}).get("run_name")
    return str(name) if name else None


def served_name(loop: Loop) -> str | None:
    """The graph's id in langgraph.json, under LangGraph's own server."""
    name = (loop.config.get("metadata") or {}).get("graph_id")
    return name if isinstance(name, str) else None


def function_of(runnable: Any) -> object:
    """The user's function inside the runnables that LangGraph wraps around it."""
    data = getattr(runnable, "__dict__", {})
    inner = data.get("bound") or data.get("first") or next(iter(data.get("steps") or ()), None)
    return data.get("func") or data.get("afunc") or (function_of(inner) if inner is not None else None)


def subgraph_of(pregel: Pregel, node: str) -> Pregel | None:
    """The graph that is this node. One that the node's function invokes shows up only as a run."""
    runnable = getattr(pregel.nodes.get(node), "bound", None)
    candidates = (runnable, getattr(runnable, "__dict__", {}).get("bound"))
    return next((candidate for candidate in candidates if is_a(candidate, "Pregel")), None)


def graph_shape(pregel: Pregel, name: str) -> Message:
    builder = builder_of(pregel)
    shape = {"name": name, "channels": [_channel_shape(pregel, channel) for channel in state_channels(pregel)]}
    if builder is None:
        return {
            **shape,
            "nodes": [_node_shape(pregel, node, None) for node in pregel.nodes],
            "edges": [],
            "routers": [],
        }
    edges = [([source], target) for source, target in builder.edges] + list(builder.waiting_edges)
    return {
        **shape,
        "nodes": [_node_shape(pregel, node, declared) for node, declared in builder.nodes.items()],
        # The builder keeps them in sets, whose order differs from one process to the next.
        "edges": [{"from": sources, "to": target} for sources, target in sorted((list(a), b) for a, b in edges)],
        "routers": [
            {
                "from": source,
                **present(
                    to=list(dict.fromkeys((branch.ends or {}).values())), source=source_of(function_of(branch.path))
                ),
            }
            for source, branches in builder.branches.items()
            for branch in branches.values()
        ],
    }


def _node_shape(pregel: Pregel, node: str, declared: Any) -> Message:
    subgraph = subgraph_of(pregel, node)
    return {
        "name": node,
        **present(
            source=source_of(function_of(getattr(pregel.nodes.get(node), "bound", None))),
            ends=declared and list(declared.ends or ()),
            defer=declared and declared.defer,
            subgraph=subgraph and graph_shape(subgraph, graph_name(subgraph) or node),
        ),
    }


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
