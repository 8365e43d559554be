"""Turns what one invocation of a graph does into events."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ..protocol import Json, Message, present
from ..seam import internals, outcome
from ..seam.causes import Causes
from ..seam.channels import WatchedChannel, WatchedTask, merge_kind, state_channels, watch_reducer
from ..seam.internals import START, Loop, Pregel, Task, is_failure
from ..seam.shape import subgraph_of
from ..seam.unseen import unseen
from ..sources import describe_failure
from . import mutations
from .clock import Clock
from .merge import ChannelMerge
from .state import Mutation, State
from .tasks import TaskRecord

if TYPE_CHECKING:
    from ..control.stops import Stops
    from ..session import Session

Result = TypeVar("Result")


class Run:
    def __init__(self, session: Session, pregel: Pregel, loop: Loop, graph: int, parent: TaskRecord | None) -> None:
        self.session = session
        self.pregel = pregel
        self.loop = loop
        self.parent = parent
        self.id = 0
        self.clock = Clock()
        self.state = State(session.encoder, state_channels(pregel), loop.channels)
        self.causes = Causes(pregel, loop)
        # The tasks of the step that is planned or running, by LangGraph's ids.
        self.tasks: dict[str, TaskRecord] = {}
        self.stops: Stops | None = None
        self.is_exiting = False
        # The channels that the latest merge wrote.
        self.written: list[str] = []
        self._graph = graph
        self._is_broken = False
        self._task_count = 0
        self._step = 0
        self._planned: object = None
        self._applied: dict[int, Task] = {}
        self._merges: list[ChannelMerge] = []
        self._mutations: list[Mutation] = []

    @property
    def is_watched(self) -> bool:
        return not self._is_broken and self.session.connection.mode != "closed"

    @property
    def is_merging_input(self) -> bool:
        return len(self.tasks) == 1 and next(iter(self.tasks.values())).task.name == START

    def guard(self, record: Callable[..., Result], *args: Any) -> Result | None:
        """A fault in the probe ends the recording of this run, and nothing else."""
        if not self.is_watched:
            return None
        with self.session.lock:
            try:
                return record(*args)
            except Exception as error:
                self._is_broken = True
                self.session.fault(error)
                return None

    def send(self, kind: str, **event: Json) -> None:
        self.session.connection.send({"type": kind, "run": self.id, **event})

    def announce(self, fork_of: Message | None = None) -> None:
        self.id = self.session.next_run_id()
        parent = self.parent and {"run": self.parent.run.id, "task": self.parent.id}
        links = present(parent=parent, forkOf=fork_of, thread=internals.thread_of(self.loop))
        self.send("run", graph=self._graph, namespace=self.loop.checkpoint_ns, **links, state=self.state.refresh_all())

    def input_applied(self, error: BaseException | None) -> None:
        """A Command given as input updates the channels directly, in no step of its own."""
        channels = self._reports(error)
        if not channels:
            return
        self._task_count += 1
        task, step = f"t{self._task_count}", self.loop.step - 1
        for update in (update for channel in channels for update in channel["updates"]):
            update["task"] = task
        planned = {"id": task, "node": START, "causes": [{"kind": "input", "from": []}]}
        self.send("plan", step=step, tasks=[planned], joins=[])
        self.send("task", task=task, milliseconds=0)
        self.send("merge", step=step, channels=channels)

    def planned(self) -> None:
        tasks = getattr(self.loop, "tasks", None)
        if tasks is self._planned or tasks is None:
            return
        self._planned, self._step = tasks, self.loop.step
        self.drop_tasks()
        for task in tasks.values():
            self._register(task, self.causes.of(task))
        self.send_plan()

    def send_plan(self) -> None:
        tasks = [record.planned for record in self.tasks.values()]
        self.send("plan", step=self._step, tasks=tasks, joins=self.causes.open_joins())

    def drop_tasks(self) -> None:
        for identifier in self.tasks:
            self.session.running.pop(identifier, None)
        self.tasks = {}

    def add_task(self, task: Task) -> TaskRecord:
        record = self._register(task, self.causes.of_added(task, (other.task for other in self.tasks.values())))
        self.send("plan", step=self._step, tasks=[record.planned], joins=[], added=True)
        return record

    def before_tasks(self) -> None:
        """The program's code is about to run, and may never return or may end the process."""
        if not self.is_merging_input:
            self.session.connection.flush_step()

    def task_ended(self, record: TaskRecord, error: BaseException | None) -> None:
        if record.reported:
            return
        record.reported = True
        task, capture = record.task, self.state.encoder.capture
        # A subgraph is handed its parent's whole state, and hands back its own: keys are meant to fall away there.
        outer = self.parent and self.parent.run.pregel
        neighbour = outer if task.name == START else subgraph_of(self.pregel, task.name)
        dropped = [] if error else outcome.undeclared(self.pregel, record.returned, neighbour)
        record.destinations = (
            []
            if error and not internals.is_a(error, "ParentCommand")
            else outcome.destinations(self.pregel, task, record.returned)
        )
        details = present(
            dropped=[(key, capture(value).ref) for key, value in dropped],
            goto=record.destinations,
            error=_failure(error),
            interrupts=[capture(interrupt.value).ref for interrupt in internals.interrupts_of(error)],
        )
        self.send("task", task=record.id, milliseconds=record.milliseconds, **details)
        lost = [] if error else record.lost_changes()
        self._send_blames(
            ({"channel": name, "by": "task", "tasks": [record.id], "lost": True} for name in lost), self._step
        )
        preview = outcome.failed_preview(error, self.loop.channels) if error else None
        if preview and preview[0] in self.state.names:
            self._merges.append(ChannelMerge(self.state, *preview, [record.id] * len(preview[1])))

    def tasks_failed(self, error: BaseException | None) -> None:
        """Shows what a step that was never merged did to the state, and the merges that failed for its routers."""
        self._find_mutations()
        self._send_mutations()
        if channels := self._reports(error):
            self.send("merge", step=self._step, channels=channels)

    def begin_merge(self, tasks: Iterable[Task]) -> tuple[dict[str, Any], list[WatchedTask]]:
        """Gives the channels and tasks to hand to LangGraph in place of its own."""
        for record in self.tasks.values():
            if record.task.writes:
                self.task_ended(record, None)
        if self.tasks:
            # An error handler has dealt with any merge that failed for a router.
            self._merges = []
        self._find_mutations()
        self._applied = {}
        channels = dict(self.loop.channels)
        for name in self.state.names:
            channels[name] = WatchedChannel(channels[name], functools.partial(self._update, name))
        return channels, [WatchedTask(task, self._applied) for task in tasks]

    def end_merge(self, error: BaseException | None) -> None:
        if self._planned is None:
            return
        self._send_mutations()
        had_mutation = any(merge.mutated_for is not None for merge in self._merges)
        channels = self._reports(error)
        self.send("merge", step=self._step, channels=channels, **present(provisional=self.is_exiting))
        self.written = [channel["name"] for channel in channels]
        # Another channel may hold the very object that a reducer changed.
        if had_mutation and not error:
            self._send_blames(mutations.unblamed(self.state, "reducer"), self._step)
        records = [self.tasks[task.id] for task in self._applied.values() if task.id in self.tasks]
        self.causes = self.causes.after([(record.task, record.destinations) for record in records])
        self.drop_tasks()

    def end(self, error: BaseException | None) -> None:
        self.guard(self.tasks_failed, error)
        with self.session.lock:
            self.drop_tasks()
            self.send("end", status=internals.end_status(self.loop, error), **present(error=_failure(error)))
            self.session.forget(self)

    def _register(self, task: Task, causes: list[Message]) -> TaskRecord:
        self._task_count += 1
        record = self.tasks[task.id] = self.session.running[task.id] = TaskRecord(
            self, f"t{self._task_count}", task, causes
        )
        return record

    def _update(self, name: str, values: Sequence[object]) -> bool:
        channel = self.loop.channels[name]
        merge = self.guard(self._begin_update, name, values) if values or merge_kind(channel) != "each" else None
        is_reduced = merge and merge.kind == "each"
        unwatch = watch_reducer(channel, functools.partial(self.guard, merge.reduced)) if merge and is_reduced else None
        try:
            with unseen:
                updated: bool = channel.update(values)
        finally:
            if unwatch:
                unwatch()
        if merge and (values or updated):
            self.guard(merge.succeeded)
        elif merge:
            self._merges.pop()
        return updated

    def _begin_update(self, name: str, values: Sequence[object]) -> ChannelMerge:
        tasks = self._applied.values() if values else ()
        writes = [
            (self.tasks.get(getattr(task, "id", "")), value)
            for task in tasks
            for key, value in task.writes
            if key == name
        ]
        # A guess could blame the wrong node.
        is_sure = len(writes) == len(values) and all(
            record and a is b for (record, a), b in zip(writes, values, strict=True)
        )
        self._merges.append(
            ChannelMerge(self.state, name, values, [record.id for record, _ in writes if record and is_sure])
        )
        return self._merges[-1]

    def _reports(self, error: BaseException | None) -> list[Message]:
        merges, self._merges = self._merges, []
        failure = _failure(error)
        return [report for merge in merges if (report := merge.report(failure))]

    def _find_mutations(self) -> None:
        if any(record.ran for record in self.tasks.values()):
            self._mutations += self.state.find_mutations()

    def _send_mutations(self) -> None:
        found, self._mutations = self._mutations, []
        self._send_blames(mutations.blame(found, self.tasks.values(), self._merges), self._step)

    def _send_blames(self, blames: Iterable[Message], step: int) -> None:
        for blame in blames:
            self.send("mutation", step=step, **blame)


def _failure(error: BaseException | None) -> Message | None:
    return describe_failure(error) if error is not None and is_failure(error) else None
