"""A wrapper for the method that takes a router's result."""

import functools
import sys
from typing import Any

from .. import probe
from ..seam.internals import Original, task_id_of
from ..seam.outcome import ROUTER_MODULE
from ..seam.unseen import unseen


def install() -> None:
    """Called as each run starts, because LangGraph finishes loading this class only after its engine."""
    branch = getattr(sys.modules.get(ROUTER_MODULE), "BranchSpec", None)
    finish = getattr(branch, "_finish", None)
    if branch and finish and not hasattr(finish, "__wrapped__"):
        branch._finish = functools.wraps(finish)(_on_finish(finish))


def _on_finish(original: Original) -> Original:
    def finish(*args: Any, **kwargs: Any) -> Any:
        match args:
            case (_branch, _writer, _input, result, config) if record := probe.record_of(task_id_of(config)):
                record.run.guard(record.router_returned, result, sys._getframe(1))
        with unseen:
            return original(*args, **kwargs)

    return finish
