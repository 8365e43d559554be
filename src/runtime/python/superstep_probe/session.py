"""All the runs of one process, over one connection. Nothing here raises: whatever goes wrong, the program runs on."""

import io
import os
import queue
import sys
import threading
import weakref

from . import line_debugger
from .connection import Connection, to_json
from .control.stops import Stops
from .control.thread import Thread
from .protocol import LINES_VARIABLE, PROBE_VARIABLE, Json, Message, Refusal
from .record.run import Run
from .record.tasks import TaskRecord
from .seam.internals import Loop, Pregel, Task, identity_of, parent_task_id
from .seam.shape import graph_name, graph_shape, served_name
from .values.encoder import Encoder

# Read at once, since a test may clear the environment before it runs a graph.
_address = os.environ.get(PROBE_VARIABLE)
_may_debug_lines = LINES_VARIABLE in os.environ
# The graph that the debugger invokes itself, and its name.
_driven: tuple[object, str | None] = (None, None)
_session: "Session | None" = None
_connecting = threading.RLock()


class Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.lock = threading.RLock()
        self.encoder = Encoder(connection.send_node)
        # By the id of each one's loop, and of that loop's channels.
        self.runs: dict[int, Run] = {}
        # By LangGraph's task id, which a graph that the task invokes finds in its config.
        self.running: dict[str, TaskRecord] = {}
        self.turns: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._begun: queue.SimpleQueue[None] = queue.SimpleQueue()
        # For the top-level runs that are yet to start.
        self._until: Message | None = None
        self._run_count = 0
        self._graphs: weakref.WeakKeyDictionary[object, dict[str, int]] = weakref.WeakKeyDictionary()
        self._shapes: dict[str, int] = {}
        self._told: set[str] = set()
        if connection.mode == "step":
            connection.listen(self._obey, self._release_all)
            # What the program has printed must be in view when it stops.
            if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.closed:
                sys.stdout.reconfigure(line_buffering=True)

    def await_line_debugger(self) -> None:
        """Holds this thread until a line debugger has attached, if one is to."""
        if self.connection.mode == "step":
            self.send_now({"type": "loaded"})
            self._begun.get()
            line_debugger.trace_this_thread()

    def watch(self, pregel: Pregel, loop: Loop) -> Run:
        parent = self.running.get(parent_task_id(loop))
        is_driven = identity_of(pregel) is _driven[0]
        name = (_driven[1] if is_driven else None) or graph_name(pregel)
        name = name or (parent.task.name if parent else served_name(loop)) or "graph"
        run = Run(self, pregel, loop, self._graph_id(pregel, name), parent)
        run.announce()
        if self.connection.mode == "step":
            outer = parent and parent.run.stops
            run.stops = Stops(run, outer.thread if outer else Thread(self._until, is_driven=is_driven))
        if parent:
            parent.runs.append(run)
        self.runs[id(loop)] = self.runs[id(loop.channels)] = run
        return run

    def forget(self, run: Run) -> None:
        del self.runs[id(run.loop)], self.runs[id(run.loop.channels)]
        if run.parent:
            run.parent.runs.remove(run)
        if run.stops:
            run.stops.release()
        # These refer back to the run, and the program's values are to be freed when they would be without it.
        run.stops = None
        if not self.runs:
            self.encoder.snapshots.clear()
        self.connection.flush()

    def next_run_id(self) -> int:
        self._run_count += 1
        return self._run_count

    def send_now(self, event: Message) -> None:
        with self.lock:
            self.connection.send(event)
            self.connection.flush()

    def reply(self, request: int, **details: Json) -> None:
        self.send_now({"type": "reply", "request": request, **details})

    def problem(self, message: str) -> None:
        """Tells the user, once."""
        if message not in self._told:
            self._told.add(message)
            self.send_now({"type": "problem", "message": message})

    def fault(self, error: Exception) -> None:
        self.problem(
            f"Superstep could not follow a run ({type(error).__name__}: {error}). The run goes on without stops or "
            "recording. Check that this version of LangGraph is supported."
        )

    def _graph_id(self, pregel: Pregel, name: str) -> int:
        by_name = self._graphs.setdefault(identity_of(pregel), {})
        if name not in by_name:
            shape = graph_shape(pregel, name)
            # A server may build the same graph anew for every request.
            key = to_json(shape)
            if key not in self._shapes:
                self._shapes[key] = len(self._shapes) + 1
                self.connection.send({"type": "graph", "graph": self._shapes[key], "shape": shape})
            by_name[name] = self._shapes[key]
        return by_name[name]

    def _obey(self, command: Message) -> None:
        if command["type"] == "turn":
            self.turns.put(command)
        elif command["type"] == "begin":
            self._begun.put(None)
        elif command["type"] == "brake":
            self._brake()
        elif command["type"] == "listen":
            self._listen(command["request"])
        elif not self._pass_on(command) and "request" in command:
            reason = "This run is not stopped between its own supersteps. If one of its subgraphs is, step out first."
            self.reply(command["request"], error=reason)

    def _pass_on(self, command: Message) -> bool:
        with self.lock:
            stops = next((run.stops for run in self.runs.values() if run.id == command.get("run")), None)
            self._until = command.get("until", self._until)
            if stops:
                stops.thread.until = command.get("until")
            return bool(stops and stops.handle(command))

    def _brake(self) -> None:
        with self.lock:
            self._until = None
            for run in self.runs.values():
                if run.stops:
                    run.stops.thread.until = None

    def _listen(self, request: int) -> None:
        try:
            self.reply(request, port=line_debugger.listen())
        except Exception as error:
            self.reply(request, error=str(error) if isinstance(error, Refusal) else f"debugpy could not start: {error}")

    def _release_all(self) -> None:
        self.turns.put({})
        self._begun.put(None)
        with self.lock:
            for run in self.runs.values():
                if run.stops:
                    run.stops.release()


def _connected() -> Session | None:
    global _session
    with _connecting:
        if _session is None and _address:
            _session = Session(Connection(_address))
            if _may_debug_lines:
                _session.await_line_debugger()
    return _session if _session and _session.connection.mode != "closed" else None


def _start_afresh() -> None:
    """A forked child shares its parent's socket, and makes a connection of its own."""
    global _session, _connecting
    if _session:
        _session.connection.close()
        _session.lock = threading.RLock()
    _session, _connecting = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


def engine_loaded() -> None:
    """Connects before the first run, so that a line debugger can stop in the code that leads up to it."""
    if _may_debug_lines:
        _connected()


def engine_unknown(file: str) -> None:
    if session := _connected():
        session.problem(
            f"Superstep does not know the inside of the LangGraph in {file}, so the program runs unobserved. "
            "Use a supported version of LangGraph, or update Superstep."
        )


def watch(pregel: Pregel, loop: Loop) -> Run | None:
    session = _connected()
    if not session:
        return None
    with session.lock:
        try:
            return session.watch(pregel, loop)
        except Exception as error:
            session.fault(error)
            return None


def run_of(loop_or_channels: object) -> Run | None:
    return _session.runs.get(id(loop_or_channels)) if _session else None


def record_of(task_id: str) -> TaskRecord | None:
    return _session.running.get(task_id) if _session else None


def task_started(task: Task) -> TaskRecord | None:
    record = record_of(task.id)
    if not record and _session:
        run = next((run for run in list(_session.runs.values()) if task.id in getattr(run.loop, "tasks", ())), None)
        record = run.guard(run.add_task, task) if run else None
    if record:
        record.run.guard(record.started)
    return record


def drive(pregel: Pregel, name: str | None) -> None:
    """Marks a graph as one that the debugger invokes, so that its interrupts are answered in the debugger."""
    global _driven
    _driven = (identity_of(pregel), name)


def next_turn() -> Message:
    """Waits for the command for another turn. Without an `input` in it, the program is to end."""
    session = _connected()
    if not session or session.connection.mode != "step":
        return {}
    session.send_now({"type": "idle"})
    return session.turns.get()
