from collections.abc import Mapping

from .protocol import Ref
from .seam.channels import EMPTY, read_channel
from .seam.internals import Channel
from .values.encoder import Encoder
from .values.snapshot import Captured, same_ref


class State:
    """A run's state channels, each with its value as the debugger last saw it."""

    def __init__(self, encoder: Encoder, names: list[str], channels: Mapping[str, Channel]) -> None:
        self.encoder = encoder
        self.names = dict.fromkeys(names)
        self.channels = channels
        self.values: dict[str, Captured] = {}

    def refresh(self, name: str, before: Captured | None = None) -> Captured | None:
        """Sends the channel's present value. None if it is empty."""
        value = read_channel(self.channels[name])
        if value is EMPTY:
            self.values.pop(name, None)
        else:
            self.values[name] = self.encoder.capture(value, before or self.values.get(name))
        return self.values.get(name)

    def refresh_all(self) -> list[tuple[str, Ref]]:
        return [(name, captured.ref) for name in self.names if (captured := self.refresh(name))]

    def find_mutations(self) -> list[tuple[str, Ref]]:
        """The channels whose values were changed in place since they were last sent, with what they hold now."""
        found = []
        for name, before in list(self.values.items()):
            if before.unchanged():
                continue
            was_mutated = before.was_mutated()
            now = self.refresh(name)
            if was_mutated and now and not same_ref(now.ref, before.ref):
                found.append((name, now.ref))
        return found
