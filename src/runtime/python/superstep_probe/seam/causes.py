"""Why each task was planned."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..protocol import Message
from .internals import PULL, START, Loop, Pregel, Task, builder_of
from .outcome import static_targets


class Causes(NamedTuple):
    """An instance never changes, so a rewind can go back to an earlier one."""

    pregel: Pregel
    loop: Loop
    # A deferred node's causes stay here until it has run.
    waiting: Mapping[str, Sequence[Message]] = {}
    senders: Sequence[str] = ()

    def after(self, finished: Sequence[tuple[Task, Iterable[Message]]]) -> "Causes":
        """`finished` has each task with its destinations, in the order applied, which is also that of the Sends."""
        ran = {task.name for task, _ in finished if task.path[0] == PULL}
        waiting = {node: causes for node, causes in self.waiting.items() if node not in ran}
        senders = []
        for task, destinations in finished:
            edges = [{"node": target, "by": "edge"} for target in static_targets(self.pregel, task.name)]
            for destination in (*edges, *destinations):
                node, cause = destination["node"], {"kind": destination["by"], "from": [task.name]}
                if destination.get("parent"):
                    continue
                if destination["by"] == "send":
                    senders.append(task.name)
                elif cause not in waiting.get(node, ()):
                    waiting[node] = [*waiting.get(node, ()), cause]
        return self._replace(waiting=waiting, senders=senders)

    def of(self, task: Task) -> list[Message]:
        if task.path[0] != PULL:
            index = task.path[1]
            return [{"kind": "send", "from": list(self.senders[index : index + 1]) if isinstance(index, int) else []}]
        if task.name == START or builder_of(self.pregel) is None:
            return [{"kind": "input", "from": []}]
        joined = [join["seen"] for join in self._joins() if join["node"] == task.name and not join["waiting"]]
        causes = [*self.waiting.get(task.name, ()), *({"kind": "join", "from": seen} for seen in joined)]
        return causes or [{"kind": "resume", "from": []}]

    def of_added(self, task: Task, running: Iterable[Task]) -> list[Message]:
        """For a task that joins a step in progress: a call of the functional API, or an error handler."""
        if getattr(self.pregel.nodes.get(task.name), "is_error_handler", False):
            handled = {name for name, node in self.pregel.nodes.items() if node.error_handler_node == task.name}
            return [{"kind": "error", "from": sorted(handled.intersection(other.name for other in running))}]
        caller = next((other.name for other in running if other.path == task.path[1]), None)
        return [{"kind": "call", "from": [caller] if caller else []}]

    def open_joins(self) -> list[Message]:
        """The joins that some of their sources have reached, and others not yet."""
        return [join for join in self._joins() if join["seen"] and join["waiting"]]

    def _joins(self) -> list[Message]:
        joins = []
        for sources, node in sorted(getattr(builder_of(self.pregel), "waiting_edges", ())):
            seen = getattr(self.loop.channels.get(f"join:{'+'.join(sources)}:{node}"), "seen", ())
            waiting = [source for source in sources if source not in seen]
            joins.append({"node": node, "seen": [source for source in sources if source in seen], "waiting": waiting})
        return joins
