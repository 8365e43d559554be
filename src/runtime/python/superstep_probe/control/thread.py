from collections.abc import Collection

from ..protocol import Message


class Thread:
    """What a top-level run shares with its subgraphs."""

    def __init__(self, until: Message | None, *, is_driven: bool) -> None:
        # The debugger invoked the graph, so no code of the application's is waiting for its interrupts.
        self.is_driven = is_driven
        # Set while the debugger has no use for a boundary but those that it names here.
        self.until = until
        # How many stops its runs are at.
        self.stopped = 0

    def passes(self, nodes: Collection[str] = (), channels: Collection[str] = ()) -> bool:
        """Whether a run goes by the place before `nodes` and after writes to `channels` without a stop."""
        until = self.until
        if not until or self.stopped:
            return False
        return not any(node in nodes for node in until["nodes"]) and not any(
            name in channels for name in until["channels"]
        )
