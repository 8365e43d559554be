"""Records each attempt of a task of the functional API as a call."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from inspect import iscoroutinefunction
from typing import Any

from ...protocol import present
from ...record.calls import CallRecord
from ...record.tasks import TaskRecord
from ...seam.internals import made_call
from ...seam.shape import source_of_task
from ...seam.unseen import unseen
from ...seam.wrapping import wrap_node


def record_attempts(record: TaskRecord | None) -> None:
    if record and record.is_call:
        record.run.guard(wrap_node, record.task, functools.partial(_recorded, record))


def _recorded(record: TaskRecord, function: Callable[..., Any]) -> Callable[..., Any]:
    calls = record.run.session.calls

    def attempt(*args: Any, **kwargs: Any) -> Any:
        call = calls.guard(_start, record)
        with unseen, call or nullcontext():
            result = function(*args, **kwargs)
        return call.give(result) if call else result

    async def async_attempt(*args: Any, **kwargs: Any) -> Any:
        call = calls.guard(_start, record)
        with unseen, call or nullcontext():
            result = await function(*args, **kwargs)
        return call.give(result) if call else result

    is_async = iscoroutinefunction(function) or iscoroutinefunction(type(function).__call__)
    return functools.wraps(function)(async_attempt if is_async else attempt)


def _start(record: TaskRecord) -> CallRecord:
    caller = next((other for other in record.run.tasks.values() if made_call(other.task, record.task)), record)
    call = CallRecord(record.run.session.calls, "task", record.node, caller)
    return call.start(input=record.planned["argument"], runsAs=record.id, **present(source=source_of_task(record.task)))
