"""Follows a task's calls into a plain thread pool, which does not copy the context."""

from contextvars import ContextVar
from typing import Any

from ... import probe
from ...record.calls import latest_call, open_call
from ...record.tasks import TaskRecord
from ...seam.internals import Original
from ...seam.unseen import unseen
from ..patching import wrap

# Apart from `running_task_id`, because LangGraph does not take a graph that runs on such a thread for a subgraph.
_submitter_id: ContextVar[str | None] = ContextVar("superstep_submitter", default=None)


def calling_task(named: str | None = None) -> TaskRecord | None:
    """The task that makes a call from here. `named` is the id of the one in the call's own config."""
    return probe.running_task() or probe.record_of(named) or probe.record_of(_submitter_id.get())


def patch(module: Any) -> None:
    wrap(module.ThreadPoolExecutor, "submit", _on_submit)


def _on_submit(original: Original) -> Original:
    def submit(pool: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        task_id, call = probe.running_task_id.get() or _submitter_id.get(), open_call()

        def work(*args: Any, **kwargs: Any) -> Any:
            task_token, call_token = _submitter_id.set(task_id), latest_call.set(call)
            try:
                with unseen:
                    return function(*args, **kwargs)
            finally:
                _submitter_id.reset(task_token)
                latest_call.reset(call_token)

        # A pool of interpreters is a subclass, and pickles what it is given.
        is_followed = (task_id or call) and type(pool).__name__ != "InterpreterPoolExecutor"
        with unseen:
            return original(pool, work if is_followed else function, *args, **kwargs)

    return submit
