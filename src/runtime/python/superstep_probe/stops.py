"""Holds a run between its supersteps, and carries out the debugger's commands there.

LangGraph's loop is `while tick(): run the tasks; merge`, and only the tasks' part can wait in an async run. So to stop
at the end, at a failed merge, or again after an edit, the loop is sent through a round that has no tasks and no merge.
"""

from collections.abc import Callable, Iterator

from . import line_debugger
from .clock import Clock
from .history import History
from .protocol import Message, Refusal, present
from .run import Run
from .seam import steering
from .seam.internals import interrupts_of, is_failure, is_interrupt
from .seam.unseen import unseen
from .sources import describe_failure
from .tasks import TaskRecord
from .values.revive import revive
from .waiting import Stop

RESUME = {"type": "resume"}
RECURSION_FAILURE = {
    "name": "GraphRecursionError",
    "message": "The run reached its recursion limit without hitting a stop condition.",
}
ABORTED = (
    "The application cancelled this run while it was stopped, as by asyncio.wait_for, which the debugger cannot hold. "
    "Raise or remove that timeout while you debug."
)


class Stops:
    def __init__(self, run: Run, *, is_driven: bool) -> None:
        self.run = run
        # The debugger invoked the graph, so no code of the application's is waiting for its interrupts.
        self.is_driven = is_driven
        # False in an empty round.
        self.has_tasks = False
        self._history = History(run)
        # Parallel tasks can ask at the same time, and a run has one stop at a time.
        self._queue: list[Stop] = []
        self._ticks = 0
        self._is_over = False
        self._error: Exception | None = None
        self._set_aside: object = None
        # The request that is answered once the loop has planned again.
        self._replanning: int | None = None

    def tick(self, tick: Callable[[], bool]) -> bool:
        loop = self.run.loop
        if self._is_over:
            return False
        self._ticks += 1
        self.has_tasks = False
        request, self._replanning = self._replanning, None
        try:
            if not self._error:
                with unseen:
                    self.has_tasks = tick() if request is None else steering.tick_past_interrupt(loop, tick)
        except Exception as error:
            self._error = error
        if request is not None:
            self.run.session.reply(request)
        if not self.has_tasks:
            self._is_over = True
            self._set_aside, loop.tasks = getattr(loop, "tasks", {}), {}
        return True

    def merge(self, merge: Callable[[], None]) -> None:
        try:
            if self.has_tasks:
                with unseen:
                    merge()
                return
        except Exception as error:
            self._error = error
        steering.allow_empty_round(self.run.loop)

    def due(self) -> Iterator[Stop]:
        """The stops of this round, before its tasks. Then raises the error that ends the run, unless it was undone."""
        run, loop = self.run, self.run.loop
        if not self.has_tasks:
            loop.tasks = self._set_aside
        if self._ticks == 1 and run.session.stops_at_start:
            yield Stop(self, "start")
        if self._error:
            yield from filter(None, [self.for_error(self._error)])
        elif loop.status == "out_of_steps":
            yield Stop(self, "exception", RECURSION_FAILURE)
        elif not (self.has_tasks and run.is_merging_input):
            run.guard(self._history.keep)
            yield Stop(self, "step" if self.has_tasks else "end")
        if self._error:
            with unseen:
                raise self._error

    def for_error(self, error: Exception) -> Stop | None:
        if is_interrupt(error):
            return Stop(self, "interrupt") if _is_news(error, is_own=error is self._error) else None
        if not is_failure(error):
            return None
        self.run.guard(self.run.tasks_failed, error)
        return Stop(self, "exception", describe_failure(error))

    def for_question(self, record: TaskRecord, error: Exception) -> Stop | None:
        if not (self.is_driven and interrupts_of(error) and _is_news(error)):
            return None
        self.run.guard(self.run.task_ended, record, error)
        return Stop(self, "interrupt", asking=record)

    def handle(self, command: Message) -> bool:
        """Passes `command` to the run. False if it is not stopped."""
        for stop in self._queue[:1]:
            stop.deliver(command)
        return bool(self._queue)

    def release(self) -> None:
        for stop in self._queue:
            stop.deliver(RESUME)

    def enter(self, stop: Stop) -> None:
        with self.run.session.lock:
            for clock in self._clocks(stop):
                clock.hold()
            self._queue.append(stop)
            if not self.run.is_watched:
                stop.deliver(RESUME)
            elif len(self._queue) == 1:
                self._announce(stop)

    def leave(self, stop: Stop, *, aborted: bool) -> None:
        with self.run.session.lock:
            for clock in self._clocks(stop):
                clock.release()
            was_shown = stop is self._queue[0]
            self._queue.remove(stop)
            if aborted:
                self.run.session.problem(ABORTED)
            if was_shown and self._queue:
                self._announce(self._queue[0])

    def obey(self, stop: Stop, command: Message) -> bool | None:
        if command["type"] == "resume":
            for record in self.run.tasks.values():
                if record.id == command.get("into"):
                    self.run.guard(steering.wrap_node, record.task, line_debugger.stopping_at)
            return False
        act = {"set": self._set, "rewind": self._rewind, "answer": self._answer}[command["type"]]
        with self.run.session.lock:
            try:
                return act(stop, command)
            except Exception as error:
                reason = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
                self.run.session.reply(command["request"], error=reason)
                return None

    def _clocks(self, stop: Stop) -> Iterator[Clock]:
        yield self.run.clock
        if stop.asking:
            yield stop.asking.clock
        task = self.run.parent
        while task:
            yield from (task.clock, task.run.clock)
            task = task.run.parent

    def _announce(self, stop: Stop) -> None:
        self.run.send("stop", reason=stop.reason, **present(error=stop.failure, answerable=stop.asking is not None))
        self.run.session.connection.flush()

    def _set(self, stop: Stop, command: Message) -> bool | None:
        run, name = self.run, command["channel"]
        if stop.reason not in ("step", "end"):
            raise Refusal("A value can be set only between supersteps. Use Restart Frame to go back to such a stop.")
        if name not in run.state.names:
            raise Refusal(f'This graph has no channel "{name}".')
        current = run.state.values.get(name)
        # A resumed step's answers and finished writes belong to its task ids, which a new checkpoint would change.
        keep_tasks = self._ticks == 1 and self.has_tasks
        steering.edit(
            run.pregel, run.loop, name, revive(command["value"], current and current.value), keep_tasks=keep_tasks
        )
        edited = run.state.refresh(name)
        run.send("edit", channel=name, value=edited and edited.ref)
        if not keep_tasks:
            return self._plan_again(command["request"])
        self._history.keep()
        run.send_plan()
        run.session.reply(command["request"])
        self._announce(stop)
        return None

    def _rewind(self, stop: Stop, command: Message) -> bool:
        if stop.asking:
            raise Refusal("A node is waiting for an answer. Answer its interrupt first.")
        self._history.go_back_to(command["step"])
        self.run.announce({"run": self.run.id, "step": command["step"]})
        return self._plan_again(command["request"])

    def _answer(self, stop: Stop, command: Message) -> bool:
        if not stop.asking:
            raise Refusal("This run is not waiting for an answer from the debugger.")
        steering.supply_answer(stop.asking.task, command["value"])
        self.run.session.reply(command["request"])
        return True

    def _plan_again(self, request: int) -> bool:
        self.run.drop_tasks()
        self._replanning = request
        self.has_tasks = self._is_over = False
        self._error = None
        return True


# The latest interrupts that the user has seen already, in the subgraph that raised them.
_shown: list[object] = []
MOST_SHOWN = 1000


def _is_news(interrupt: Exception, *, is_own: bool = False) -> bool:
    marks = interrupts_of(interrupt)
    if not marks:
        # `interrupt_before` and `interrupt_after` come from the loop. From a task, a subgraph has shown them.
        return is_own
    fresh = [mark for mark in marks if not any(mark is seen for seen in _shown)]
    _shown[:] = [*_shown, *fresh][-MOST_SHOWN:]
    return bool(fresh)
