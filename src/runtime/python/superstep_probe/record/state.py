from collections.abc import Mapping
from typing import NamedTuple

from ..protocol import Ref
from ..seam.channels import EMPTY, read_channel
from ..seam.internals import Channel
from ..values.encoder import Captured, Encoder
from ..values.snapshot import same_ref, was_mutated


class Mutation(NamedTuple):
    """A channel's value before and after a change in place."""

    channel: str
    old: Ref
    value: Ref
    # A message got its id, or an instance filled a cache. The user is not told of that.
    is_bookkeeping: bool


class State:
    """A run's state channels, each with its value as the debugger last saw it."""

    def __init__(self, encoder: Encoder, names: list[str], channels: Mapping[str, Channel]) -> None:
        self.encoder = encoder
        self.names = dict.fromkeys(names)
        self.channels = channels
        self.values: dict[str, Captured] = {}
        # For each channel, the latest value that its reducer returned.
        self.reduced: dict[str, Ref] = {}

    def refresh(self, name: str, before: Captured | None = None) -> Captured | None:
        """Sends the channel's present value. None if it is empty."""
        value = read_channel(self.channels[name])
        if value is EMPTY:
            self.values.pop(name, None)
        else:
            self.values[name] = self.encoder.follow(value, before or self.values.get(name))
        return self.values.get(name)

    def refresh_all(self) -> list[tuple[str, Ref]]:
        return [(name, captured.ref) for name in self.names if (captured := self.refresh(name))]

    def find_mutations(self) -> list[Mutation]:
        """The channels whose values have changed in place since they were last read."""
        self.encoder.release()
        found = []
        for name, before in list(self.values.items()):
            now = self.refresh(name)
            if now and not same_ref(before.ref, now.ref):
                found.append(Mutation(name, before.ref, now.ref, not is_mutation(before, now)))
        return found


def is_mutation(before: Captured, now: Captured) -> bool:
    return not same_ref(before.ref, now.ref) and was_mutated(before.saved, now.saved)
