"""Reads checkpoints through the graphs that wrote them."""

import copy
import functools
from typing import Any

from ..protocol import Message, Ref, present
from ..seam import stored
from ..seam.channels import state_channels
from ..seam.internals import PULL, Pregel, identity_of, is_a
from ..seam.shape import graph_name, graph_shape
from ..seam.stored import ERROR, INTERRUPT, NULL_TASK, RESUME, Saved, Saver
from ..session import Session
from ..sources import describe_failure
from ..values.encoder import Captured
from .databases import Unreadable


class Checkpoints:
    """The checkpoints of one database, each with the graph or subgraph that it belongs to."""

    def __init__(self, root: Pregel, saver: Saver) -> None:
        self.root = root
        self.saver = saver
        self._graphs: dict[tuple[str, str], Pregel | None] = {}

    def load(self, key: Message, *, latest: bool = False) -> Saved:
        where = {"thread_id": key["thread"], "checkpoint_ns": key["namespace"]}
        try:
            saved = self.saver.get_tuple({"configurable": where if latest else {**where, "checkpoint_id": key["id"]}})
        except Exception as error:
            raise Unreadable("checkpoint", f"{type(error).__name__}: {error}") from None
        if saved is None:
            raise Unreadable("checkpoint", f"{key['id']} has been deleted")
        return saved

    def graph_of(self, key: Message) -> Pregel | None:
        place = (key["thread"], key["namespace"])
        if place not in self._graphs:
            self._graphs[place] = self._find_subgraph(key) if key["namespace"] else self.root
        return self._graphs[place]

    def values_of(self, graph: Pregel, saved: Saved, *, merges_writes: bool = False) -> tuple[dict[str, Any], Any]:
        """The state's values, those of delta channels included, and the next tasks."""
        stored_values = dict(saved.checkpoint["channel_values"])
        snapshot = stored.snapshot_of(graph, self.saver, saved, merges_writes=merges_writes)
        keyed = stored.keyed_values(graph, snapshot)
        values = stored_values if keyed is None else keyed
        return {name: values[name] for name in state_channels(graph) if name in values}, snapshot.tasks

    @functools.cached_property
    def _compiled(self) -> list[Pregel]:
        return stored.compiled_graphs()

    def _find_subgraph(self, key: Message) -> Pregel | None:
        # LangGraph knows of a node's first subgraph, and of none that a tool invokes.
        path = "|".join(part.partition(":")[0] for part in key["namespace"].split("|") if not part.isdigit())
        declared = [
            graph for _, graph in self.root.get_subgraphs(namespace=path, recurse=True) if is_a(graph, "Pregel")
        ]
        latest = self.load(key, latest=True)
        if declared and stored.fits(declared[0], latest.checkpoint):
            return declared[0]
        # All agents have much the same nodes, so the top one would fit too. An agent's checkpoints have its name.
        fitting = {identity_of(each): each for each in self._compiled if stored.fits(each, latest.checkpoint)}
        others = [each for identity, each in fitting.items() if identity is not identity_of(self.root)]
        named = [each for each in others if each.name == latest.metadata.get("lc_agent_name")]
        return next((found[0] for found in (named, others) if len(found) == 1), None)


class Sender:
    def __init__(self, session: Session, checkpoints: Checkpoints, name: str, *, sends_state: bool) -> None:
        self._session = session
        self._checkpoints = checkpoints
        self._name = name
        self._sends_state = sends_state
        if not sends_state:
            stored.skip_history(checkpoints.saver)
        self._numbers: dict[int, int] = {}
        # What each channel of a namespace held last, which its next value probably grew from.
        self._previous: dict[tuple[str, str], Captured] = {}

    def send_all(self, rows: list[Message]) -> None:
        parents = {(row["namespace"], row["parent"]) for row in rows}
        foreign = {row["thread"] for row in rows if row["type"] == "json"}
        for thread in foreign:
            self._session.send_now({"type": "foreignThread", "thread": thread})
        for row in rows:
            if row["thread"] not in foreign:
                self._session.connection.send(self._describe(row, is_last=(row["namespace"], row["id"]) not in parents))
        self._session.send_now({"type": "complete"})

    def _describe(self, row: Message, *, is_last: bool) -> Message:
        graph, saved = self._checkpoints.graph_of(row), self._checkpoints.load(row)
        checkpoint, writes = saved.checkpoint, saved.pending_writes or []
        event = {
            "type": "checkpoint",
            **{key: row[key] for key in ("thread", "namespace", "id")},
            **present(parent=row["parent"], graph=graph and self._number_of(graph, row["namespace"])),
            "source": saved.metadata.get("source", "loop"),
            "step": saved.metadata.get("step", -1),
            "time": checkpoint["ts"],
            "parents": saved.metadata.get("parents") or {},
            "nodes": stored.nodes_in(checkpoint),
            "channels": list(checkpoint["channel_versions"]),
            "filled": list(checkpoint["channel_values"]),
            "resumeMark": stored.resume_mark_of(checkpoint),
            **present(sends=(sends := stored.sends_in(checkpoint)) and self._ref(sends)),
            "writes": [(task, channel, self._ref(value)) for task, channel, value in writes],
        }
        try:
            event["view"] = self._view(graph, saved._replace(pending_writes=[]))
        except Exception as error:
            # Today's schema refuses the stored state, which may be the very fault that the user is looking for.
            return {**event, "view": self._view(None, saved._replace(pending_writes=[])), "refusal": _failure(error)}
        command = [write for write in writes if write[0] == NULL_TASK and write[1] != RESUME]
        stopped = {task for task, channel, _ in writes if channel in (INTERRUPT, ERROR)}
        has_finished = any(task not in stopped and task != NULL_TASK for task, _, _ in writes)
        left_out = stopped if is_last else {*stopped, NULL_TASK}
        try:
            if graph and command:
                event["afterCommand"] = self._view_after(graph, row, stopped, merges_writes=False)
            if graph and has_finished and (is_last or stopped):
                event["afterFinished"] = self._view_after(graph, row, left_out, merges_writes=True)
        except Exception as error:
            event["mergeError"] = _failure(error)
        return event

    def _view_after(self, graph: Pregel, row: Message, left_out: set[str], *, merges_writes: bool) -> Message:
        # A reducer may change its arguments, and messages are shared between checkpoints.
        saved = copy.deepcopy(self._checkpoints.load(row))
        writes = [write for write in saved.pending_writes if write[0] not in left_out and write[1] != RESUME]
        return self._view(graph, saved._replace(pending_writes=writes), merges_writes=merges_writes)

    def _view(self, graph: Pregel | None, saved: Saved, *, merges_writes: bool = False) -> Message:
        if graph:
            values, tasks = self._checkpoints.values_of(graph, saved, merges_writes=merges_writes)
        else:
            values = dict(saved.checkpoint["channel_values"])
            _, tasks = self._checkpoints.values_of(stored.stand_in_for(saved.checkpoint), saved)
        namespace = saved.config["configurable"]["checkpoint_ns"]
        return {
            "state": [(name, self._follow((namespace, name), value)) for name, value in values.items()],
            "tasks": [
                {"id": task.id, "node": task.name, **({} if task.path[0] == PULL else {"send": task.path[1]})}
                for task in tasks
            ],
        }

    def _number_of(self, graph: Pregel, namespace: str) -> int:
        if id(graph) not in self._numbers:
            number = self._numbers[id(graph)] = len(self._numbers) + 1
            nodes = [part.partition(":")[0] for part in namespace.split("|") if not part.isdigit()]
            shape = graph_shape(graph, (graph_name(graph) or nodes[-1]) if namespace else self._name)
            event = {"type": "storedGraph", "graph": number, "shape": shape, **stored.static_interrupts(graph)}
            self._session.connection.send(event)
        return self._numbers[id(graph)]

    def _ref(self, value: object) -> Ref:
        return self._session.encoder.capture(value).ref

    def _follow(self, place: tuple[str, str], value: object) -> Ref:
        if not self._sends_state:
            return None
        captured = self._previous[place] = self._session.encoder.follow(value, self._previous.get(place))
        return captured.ref


def _failure(error: Exception) -> Message:
    """Without its stack, which is that of this reading and not of the stored run."""
    return {key: value for key, value in describe_failure(error).items() if key in ("name", "message")}
