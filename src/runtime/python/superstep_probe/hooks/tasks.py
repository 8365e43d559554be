"""Wrappers for the functions with which LangGraph runs a superstep's tasks."""

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

from .. import session
from ..control.stops import Stops
from ..control.waiting import Abandoned
from ..record.run import Run
from ..record.tasks import TaskRecord
from ..seam import timeouts
from ..seam.internals import CONF, TASK_ID, Original, Task
from ..seam.steering import is_abandoned
from ..seam.unseen import unseen


def _run_of_step(options: dict[str, Any]) -> Run | None:
    run = session.run_of(getattr(options.get("schedule_task"), "__self__", None))
    if run:
        run.guard(run.before_tasks)
    return run


def on_run_step(original: Original) -> Original:
    def stepped(stops: Stops, runner: Any, tasks: Any, **options: Any) -> Iterator[None]:
        with unseen:
            if stops.rounds.has_tasks:
                # The caller gets what the last step streamed before the run stops.
                yield
            for stop in stops.due():
                stop.wait()
            if not stops.rounds.has_tasks:
                return
            seconds = options.get("timeout")
            rounds = original(runner, tasks, **{**options, "timeout": seconds and timeouts.NEVER})
            stops.begin_tasks()
            try:
                yield from timeouts.limit_step(rounds, stops.run.clock, seconds) if seconds else rounds
            except Exception as error:
                if not (stops.end_tasks() or ((failed := stops.for_error(error)) and failed.wait())):
                    raise
            else:
                stops.end_tasks()

    def tick(runner: Any, tasks: Any, **options: Any) -> Any:
        run = _run_of_step(options)
        return stepped(run.stops, runner, tasks, **options) if run and run.stops else original(runner, tasks, **options)

    return tick


def on_run_async_step(original: Original) -> Original:
    async def stepped(stops: Stops, runner: Any, tasks: Any, **options: Any) -> AsyncIterator[None]:
        with unseen:
            if stops.rounds.has_tasks:
                yield
            for stop in stops.due():
                await stop.wait_async()
            if not stops.rounds.has_tasks:
                return
            seconds = options.get("timeout")
            rounds = original(runner, tasks, **{**options, "timeout": seconds and timeouts.NEVER})
            stops.begin_tasks()
            try:
                async for _ in timeouts.limit_async_step(rounds, stops.run.clock, seconds) if seconds else rounds:
                    yield
            except Exception as error:
                if not (stops.end_tasks() or ((failed := stops.for_error(error)) and await failed.wait_async())):
                    raise
            else:
                stops.end_tasks()

    def tick(runner: Any, tasks: Any, **options: Any) -> Any:
        run = _run_of_step(options)
        return stepped(run.stops, runner, tasks, **options) if run and run.stops else original(runner, tasks, **options)

    return tick


def on_run_task(original: Original) -> Original:
    def run_task(task: Task, *args: Any, **kwargs: Any) -> Any:
        record = session.task_started(task)
        stops = record and record.run.stops
        with unseen:
            if not (record and stops):
                return original(task, *args, **kwargs)
            with _Unwinding(record):
                if call := stops.for_call(record):
                    call.wait()
                while not is_abandoned(task):
                    try:
                        return original(task, *args, **kwargs)
                    except Exception as error:
                        if not ((question := stops.for_question(record, error)) and question.wait()):
                            raise
                    record.reported = False
                raise Abandoned

    return run_task


def on_run_async_task(original: Original) -> Original:
    async def run_task(task: Task, *args: Any, **kwargs: Any) -> Any:
        record = session.task_started(task)
        stops = record and record.run.stops
        with unseen:
            if not (record and stops):
                return await original(task, *args, **kwargs)
            timeouts.task_clock.set(record.clock)
            with _Unwinding(record):
                if call := stops.for_call(record):
                    await call.wait_async()
                while not is_abandoned(task):
                    try:
                        return await original(task, *args, **kwargs)
                    except Exception as error:
                        if not ((question := stops.for_question(record, error)) and await question.wait_async()):
                            raise
                    record.reported = False
                raise Abandoned

    return run_task


class _Unwinding:
    """LangGraph is shown an abandoned task as one that has finished. A call's caller must be unwound too."""

    def __init__(self, record: TaskRecord) -> None:
        self._record = record

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> bool:
        return is_abandoned(self._record.task) and not self._record.is_call


def on_commit(original: Original) -> Original:
    def commit(runner: Any, task: Task, exception: BaseException | None) -> Any:
        if is_abandoned(task):
            return None
        if record := session.record_of(task.id):
            record.run.guard(record.run.task_ended, record, exception)
        with unseen:
            return original(runner, task, exception)

    return commit


def on_read(original: Original) -> Original:
    def do_read(config: Any, **options: Any) -> Any:
        with unseen:
            state = original(config, **options)
        # Only a router reads afresh, to see its own node's update.
        if options.get("fresh") and (record := session.record_of(config[CONF].get(TASK_ID))):
            record.run.guard(record.router_given, state, sys._getframe(1))
        return state

    return do_read


def on_write(original: Original) -> Original:
    def do_write(config: Any, writes: Any, *args: Any, **kwargs: Any) -> Any:
        # The node's return value is seen only here, before the keys that no schema declares are dropped.
        mapper = getattr(writes[0], "mapper", None) if writes else None
        if getattr(mapper, "__name__", None) in ("_get_updates", "_get_root"):
            record = session.record_of(config[CONF].get(TASK_ID))
            if record:
                record.returned = writes[0].value
        with unseen:
            return original(config, writes, *args, **kwargs)

    return do_write
