"""LangGraph's step and node timeouts, on clocks that stand still while a run is stopped."""

import asyncio
from asyncio import ensure_future, sleep, wait
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar
from typing import Any

from ..record.clock import Clock

# LangGraph runs tasks in another way when a step has a timeout, so it is given one that never comes.
NEVER = 1e6
# A paused clock is read again after this many seconds at the least, so that waiting for it takes little CPU time.
MIN_WAIT = 0.01

task_clock: ContextVar[Clock | None] = ContextVar("superstep_task_clock", default=None)


def limit_step(rounds: Iterator[None], clock: Clock, seconds: float) -> Iterator[None]:
    """A thread cannot be stopped, so as in a plain run the caller gets the error once the late node has returned."""
    deadline = clock.now() + seconds
    for _ in rounds:
        if clock.now() > deadline:
            raise TimeoutError("Timed out")
        yield


async def limit_async_step(rounds: AsyncIterator[None], clock: Clock, seconds: float) -> AsyncIterator[None]:
    deadline = clock.now() + seconds
    while True:
        coming = ensure_future(anext(rounds, False))
        try:
            while not coming.done() and clock.now() <= deadline:
                await wait([coming], timeout=max(deadline - clock.now(), MIN_WAIT))
            if not coming.done():
                raise asyncio.TimeoutError("Timed out")
        finally:
            coming.cancel()
        if coming.result() is False:
            return
        yield


def hold_run_timeout(watchdog: Callable[[float], Awaitable[None]]) -> Callable[[float], Awaitable[None]]:
    async def held(seconds: float) -> None:
        clock = task_clock.get()
        if clock:
            deadline = clock.now() + seconds
            while clock.now() < deadline:
                await sleep(max(deadline - clock.now(), MIN_WAIT))
        await watchdog(0 if clock else seconds)

    return held


def hold_idle_timeout(watchdog: Callable[[Any, float], Awaitable[None]]) -> Callable[[Any, float], Awaitable[None]]:
    async def held(scope: Any, seconds: float) -> None:
        clock = task_clock.get()
        while True:
            try:
                return await watchdog(scope, seconds)
            except TimeoutError:
                if not (clock and clock.was_paused_within(seconds)):
                    raise
            await sleep(MIN_WAIT)

    return held
