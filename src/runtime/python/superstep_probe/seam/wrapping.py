"""Wraps a node's function for one task alone, in copies, since other tasks may share it."""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from ..sources import source_of
from .internals import Task, is_a

Wrap: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


def wrap_node(task: Task, wrap: Wrap) -> None:
    steps = getattr(task.proc, "steps", None)
    if not steps:
        return
    node = copy.copy(steps[0])
    (_wrap_tools if is_a(node, "ToolNode") else _wrap_functions)(node, wrap)
    proc = copy.copy(task.proc)
    proc.steps = [node, *steps[1:]]
    object.__setattr__(task, "proc", proc)


def _wrap_functions(node: Any, wrap: Wrap) -> None:
    data = vars(node)
    function, coroutine = data.get("func"), data.get("afunc")
    if function:
        data["func"] = wrap(function)
    if isinstance(coroutine, functools.partial) and function in coroutine.args:
        # An async run calls a plain function on another thread, through this partial.
        data["afunc"] = functools.partial(coroutine.func, *coroutine.args[:-1], data["func"])
    elif coroutine:
        data["afunc"] = wrap(coroutine)


def _wrap_tools(node: Any, wrap: Wrap) -> None:
    tools = {name: copy.copy(tool) for name, tool in node.tools_by_name.items()}
    for tool in tools.values():
        functions = {key: getattr(tool, key, None) for key in ("func", "coroutine", "_run", "_arun")}
        vars(tool).update(
            {key: wrap(function) for key, function in functions.items() if function and source_of(function)}
        )
    slot = "tools_by_name" if "tools_by_name" in vars(node) else "_tools_by_name"
    vars(node).update({slot: tools, "func": node._func, "afunc": node._afunc})
