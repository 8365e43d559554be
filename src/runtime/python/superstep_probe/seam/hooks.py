"""Puts the probe between LangGraph's loop, runner and channels.

A run that is only recorded gains no wait, so the program's concurrent work takes turns as it would alone.
"""

import functools
import inspect
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from types import FrameType, ModuleType
from typing import Any

from .. import session
from ..run import Run
from ..stops import Stops
from . import timeouts
from .internals import CONF, TASK_ID, Loop, Task, is_a
from .unseen import unseen

Original = Callable[..., Any]


def install(engine: ModuleType) -> None:
    """Raises, with nothing changed, if LangGraph does not have the shape that the hooks need."""
    loops, runners, retries, reads, writes = (
        sys.modules[f"{engine.__name__}._{name}"] for name in ("loop", "runner", "retry", "read", "write")
    )
    needed = [
        (loops.PregelLoop, "__init__", _create, ()),
        (loops.PregelLoop, "_first", _first, ()),
        (loops.PregelLoop, "tick", _tick, ()),
        (loops.PregelLoop, "after_tick", _after_tick, ()),
        (loops.SyncPregelLoop, "__exit__", _exit, ("exc_value",)),
        (loops.AsyncPregelLoop, "__aexit__", _async_exit, ("exc_value",)),
        (loops, "apply_writes", _apply_writes, ("checkpoint", "channels", "tasks")),
        (runners.PregelRunner, "tick", _run_step, ("timeout", "schedule_task")),
        (runners.PregelRunner, "atick", _run_async_step, ("timeout", "schedule_task")),
        (runners.PregelRunner, "commit", _commit, ("task", "exception")),
        (runners, "run_with_retry", _run_task, ("task",)),
        (runners, "arun_with_retry", _run_async_task, ("task",)),
        (reads.ChannelRead, "do_read", _read, ("config", "fresh")),
        (writes.ChannelWrite, "do_write", _write, ("config", "writes")),
    ]
    for owner, name, _, parameters in needed:
        if not set(parameters) <= inspect.signature(getattr(owner, name)).parameters.keys():
            raise TypeError(f"{name} has other parameters")
    for owner, name, hook, _ in needed:
        wrapper = functools.wraps(getattr(owner, name))(hook(getattr(owner, name)))
        setattr(owner, name, staticmethod(wrapper) if isinstance(vars(owner).get(name), staticmethod) else wrapper)
    if hasattr(retries, "_run_timeout_watchdog"):
        vars(retries)["_run_timeout_watchdog"] = timeouts.hold_run_timeout(retries._run_timeout_watchdog)
    if idle := getattr(getattr(retries, "_TimedAttemptScope", None), "wait_for_idle_timeout", None):
        retries._TimedAttemptScope.wait_for_idle_timeout = timeouts.hold_idle_timeout(idle)


def _create(original: Original) -> Original:
    def create(loop: Loop, *args: Any, **kwargs: Any) -> None:
        with unseen:
            original(loop, *args, **kwargs)
        # The loop is not told its graph, but the graph's own `stream` is what creates it.
        frame: FrameType | None = sys._getframe(1)
        while frame and not is_a(frame.f_locals.get("self"), "Pregel"):
            frame = frame.f_back
        loop.superstep_graph = frame and frame.f_locals["self"]

    return create


def _first(original: Original) -> Original:
    def first(loop: Loop, *args: Any, **kwargs: Any) -> Any:
        run = session.watch(loop.superstep_graph, loop)
        with unseen:
            if not run:
                return original(loop, *args, **kwargs)
            try:
                result = original(loop, *args, **kwargs)
            except BaseException as error:
                run.guard(run.input_applied, error)
                run.end(error)
                raise
        run.guard(run.input_applied, None)
        return result

    return first


def _tick(original: Original) -> Original:
    def recorded(run: Run) -> bool:
        try:
            with unseen:
                return bool(original(run.loop))
        finally:
            run.guard(run.planned)

    def tick(loop: Loop) -> Any:
        run = session.run_of(loop)
        with unseen:
            if run and run.stops:
                return run.stops.tick(functools.partial(recorded, run))
            return recorded(run) if run else original(loop)

    return tick


def _after_tick(original: Original) -> Original:
    def after_tick(loop: Loop) -> Any:
        run = session.run_of(loop)
        with unseen:
            return run.stops.merge(functools.partial(original, loop)) if run and run.stops else original(loop)

    return after_tick


def _apply_writes(original: Original) -> Original:
    def apply_writes(checkpoint: Any, channels: Any, tasks: Any, *args: Any, **kwargs: Any) -> Any:
        run = session.run_of(channels)
        tasks = list(tasks)
        watched = run.guard(run.begin_merge, tasks) if run else None
        with unseen:
            if not (run and watched):
                return original(checkpoint, channels, tasks, *args, **kwargs)
            try:
                result = original(checkpoint, *watched, *args, **kwargs)
            except BaseException as error:
                run.guard(run.end_merge, error)
                raise
        run.guard(run.end_merge, None)
        return result

    return apply_writes


def _exit(original: Original) -> Original:
    def leave(loop: Loop, kind: object, error: BaseException | None, traceback: object) -> Any:
        with unseen, _Ending(session.run_of(loop), error):
            return original(loop, kind, error, traceback)

    return leave


def _async_exit(original: Original) -> Original:
    async def leave(loop: Loop, kind: object, error: BaseException | None, traceback: object) -> Any:
        with unseen, _Ending(session.run_of(loop), error):
            return await original(loop, kind, error, traceback)

    return leave


class _Ending:
    def __init__(self, run: Run | None, error: BaseException | None) -> None:
        self._run = run
        self._error = error

    def __enter__(self) -> None:
        if self._run:
            self._run.is_exiting = True

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._run:
            self._run.end(error or self._error)


def _run_of_step(options: dict[str, Any]) -> Run | None:
    run = session.run_of(getattr(options.get("schedule_task"), "__self__", None))
    if run:
        run.guard(run.before_tasks)
    return run


def _run_step(original: Original) -> Original:
    def stepped(stops: Stops, runner: Any, tasks: Any, **options: Any) -> Iterator[None]:
        with unseen:
            if stops.has_tasks:
                # The caller gets what the last step streamed before the run stops.
                yield
            for stop in stops.due():
                stop.wait()
            if not stops.has_tasks:
                return
            seconds = options.get("timeout")
            rounds = original(runner, tasks, **{**options, "timeout": seconds and timeouts.NEVER})
            try:
                yield from timeouts.limit_step(rounds, stops.run.clock, seconds) if seconds else rounds
            except Exception as error:
                if not ((failed := stops.for_error(error)) and failed.wait()):
                    raise

    def tick(runner: Any, tasks: Any, **options: Any) -> Any:
        run = _run_of_step(options)
        return stepped(run.stops, runner, tasks, **options) if run and run.stops else original(runner, tasks, **options)

    return tick


def _run_async_step(original: Original) -> Original:
    async def stepped(stops: Stops, runner: Any, tasks: Any, **options: Any) -> AsyncIterator[None]:
        with unseen:
            if stops.has_tasks:
                yield
            for stop in stops.due():
                await stop.wait_async()
            if not stops.has_tasks:
                return
            seconds = options.get("timeout")
            rounds = original(runner, tasks, **{**options, "timeout": seconds and timeouts.NEVER})
            try:
                async for _ in timeouts.limit_async_step(rounds, stops.run.clock, seconds) if seconds else rounds:
                    yield
            except Exception as error:
                if not ((failed := stops.for_error(error)) and await failed.wait_async()):
                    raise

    def tick(runner: Any, tasks: Any, **options: Any) -> Any:
        run = _run_of_step(options)
        return stepped(run.stops, runner, tasks, **options) if run and run.stops else original(runner, tasks, **options)

    return tick


def _run_task(original: Original) -> Original:
    def run_task(task: Task, *args: Any, **kwargs: Any) -> Any:
        while True:
            record = session.task_started(task)
            with unseen:
                try:
                    return original(task, *args, **kwargs)
                except Exception as error:
                    question = record and record.run.stops and record.run.stops.for_question(record, error)
                    if not (question and question.wait()):
                        raise

    return run_task


def _run_async_task(original: Original) -> Original:
    async def run_task(task: Task, *args: Any, **kwargs: Any) -> Any:
        while True:
            record = session.task_started(task)
            if record and record.run.stops:
                timeouts.task_clock.set(record.clock)
            with unseen:
                try:
                    return await original(task, *args, **kwargs)
                except Exception as error:
                    question = record and record.run.stops and record.run.stops.for_question(record, error)
                    if not (question and await question.wait_async()):
                        raise

    return run_task


def _commit(original: Original) -> Original:
    def commit(runner: Any, task: Task, exception: BaseException | None) -> Any:
        if record := session.record_of(task.id):
            record.run.guard(record.run.task_ended, record, exception)
        with unseen:
            return original(runner, task, exception)

    return commit


def _read(original: Original) -> Original:
    def do_read(config: Any, **options: Any) -> Any:
        with unseen:
            state = original(config, **options)
        # Only a router reads afresh, to see its own node's update.
        if options.get("fresh") and (record := session.record_of(config[CONF].get(TASK_ID))):
            record.run.guard(record.router_given, state)
        return state

    return do_read


def _write(original: Original) -> Original:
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
