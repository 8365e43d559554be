from __future__ import annotations

from types import FrameType
from typing import TYPE_CHECKING, Any

from ..protocol import Message
from ..seam.internals import PULL, ROOT, Task
from ..seam.outcome import call_arguments, has_router, router_state
from ..values.kinds import fields
from ..values.snapshot import same
from .clock import Clock

if TYPE_CHECKING:
    from .run import Run


class TaskRecord:
    """What the probe knows of one task."""

    def __init__(self, run: Run, identifier: str, task: Task, causes: list[Message]) -> None:
        self.run = run
        self.id = identifier
        self.task = task
        self.planned: Message = {"id": identifier, "node": task.name, "causes": causes}
        self.is_call = causes[0]["kind"] == "call"
        if task.path[0] != PULL and causes[0]["kind"] != "error":
            argument = call_arguments(task) if self.is_call else task.input
            self.planned["argument"] = run.state.encoder.capture(argument).ref
        self.clock = Clock()
        # Those of the graphs that it has invoked which have not ended.
        self.runs: list[Run] = []
        self.returned: object = None
        self.reported = False
        self.destinations: list[Message] = []
        self._start: float | None = None
        self._given: dict[str, Any] = {}
        self._copies: dict[str, Any] = {}
        self._router_states: list[tuple[object, FrameType, dict[str, Any]]] = []

    @property
    def ran(self) -> bool:
        return self._start is not None

    @property
    def milliseconds(self) -> float:
        return 0 if self._start is None else round((self.clock.now() - self._start) * 1000, 2)

    @property
    def has_router(self) -> bool:
        return has_router(self.run.pregel, self.task.name)

    def waits_for(self, other: TaskRecord) -> bool:
        """Whether time stands still for this task while `other` is held: it is that task, or may have called it."""
        return other is self or (other.is_call and self.task.name in other.planned["causes"][0]["from"])

    def started(self) -> None:
        self.reported = False
        if self.ran:
            return
        self._start = self.clock.now()
        if self.task.path[0] == PULL and ROOT not in self.run.state.names:
            self._given = fields(self.task.input)
        # Pydantic hands a node copies of lists and dicts, so what it does to them in place is lost too.
        for name, value in self._given.items():
            captured = self.run.state.values.get(name)
            if type(value) in (list, dict, set) and (not captured or value is not captured.value):
                self._copies[name] = value.copy()

    def could_reach(self, channel: str) -> bool:
        """Whether the task was handed this channel's value, or may have been."""
        return self.ran and (not self._given or channel in self._given or self.has_router)

    def router_given(self, state: object, caller: FrameType) -> None:
        if ROOT not in self.run.state.names:
            self._router_states.append((state, caller, fields(state)))

    def lost_changes(self) -> list[str]:
        """The channels that the node changed on its own copy of the state and did not return, or a router assigned."""
        by_routers = []
        for state, caller, read in self._router_states:
            handed, passed = router_state(state, caller)
            given = {**passed, **read}
            by_routers += [
                name
                for name, value in fields(handed).items()
                if name in self.run.state.names and not (name in given and same([value], [given[name]]))
            ]
        self._router_states.clear()
        return list(dict.fromkeys([*self._lost_by_node(), *by_routers]))

    def _lost_by_node(self) -> list[str]:
        if not self._given:
            return []
        written = {channel for channel, _ in list(self.task.writes)}
        return [
            name
            for name, value in fields(self.task.input).items()
            if name in self.run.state.names
            and name not in written
            and not (name in self._given and same([value], [self._copies.get(name, self._given[name])]))
        ]
