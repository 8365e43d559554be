"""Wrappers for the methods of LangGraph's loop, which starts a run, plans, merges and ends it."""

import functools
import sys
from types import FrameType
from typing import Any

from .. import session
from ..record.run import Run
from ..seam.internals import Loop, Original, is_a
from ..seam.unseen import unseen


def on_create(original: Original) -> Original:
    def create(loop: Loop, *args: Any, **kwargs: Any) -> None:
        with unseen:
            original(loop, *args, **kwargs)
        # The loop is not told its graph, but the graph's own `stream` is what creates it.
        frame: FrameType | None = sys._getframe(1)
        while frame and not is_a(frame.f_locals.get("self"), "Pregel"):
            frame = frame.f_back
        loop.superstep_graph = frame and frame.f_locals["self"]

    return create


def on_first(original: Original) -> Original:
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


def on_tick(original: Original) -> Original:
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
                return run.stops.rounds.tick(functools.partial(recorded, run))
            return recorded(run) if run else original(loop)

    return tick


def on_after_tick(original: Original) -> Original:
    def after_tick(loop: Loop) -> Any:
        run = session.run_of(loop)
        with unseen:
            return run.stops.rounds.merge(functools.partial(original, loop)) if run and run.stops else original(loop)

    return after_tick


def on_apply_writes(original: Original) -> Original:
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


def on_exit(original: Original) -> Original:
    def leave(loop: Loop, kind: object, error: BaseException | None, traceback: object) -> Any:
        with unseen, _Ending(session.run_of(loop), error):
            return original(loop, kind, error, traceback)

    return leave


def on_async_exit(original: Original) -> Original:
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
