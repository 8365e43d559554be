from collections.abc import Mapping
from typing import NamedTuple

from ..protocol import Ref
from ..seam.channels import EMPTY, read_channel
from ..seam.internals import Channel
from ..values.encoder import Encoder
from ..values.snapshot import Captured, Span, Spans, everywhere, same_ref

# Comparing every container in every step costs steps times containers. So once a run has compared ALLOWANCE of them in
# large values, each step compares only the newest, and some of the rest in turn. A message has about five.
LARGE = 500
ALLOWANCE = 250_000
NEWEST = 100
IN_TURN = 200


class Mutation(NamedTuple):
    channel: str
    value: Ref
    # Found in a part that is not checked in every step, so it may have been made in an earlier one.
    is_late: bool


class State:
    """A run's state channels, each with its value as the debugger last saw it."""

    def __init__(self, encoder: Encoder, names: list[str], channels: Mapping[str, Channel]) -> None:
        self.encoder = encoder
        self.names = dict.fromkeys(names)
        self.channels = channels
        self.values: dict[str, Captured] = {}
        # The user is stepping, so nothing is left for later.
        self.is_in_view = False
        # Whether some comparison has left containers for later since the whole state was compared.
        self.has_put_off = False
        self._is_thorough = True
        self._allowance = ALLOWANCE
        self._sweeps = 0

    def refresh(self, name: str, before: Captured | None = None, spans: Spans = everywhere) -> Captured | None:
        """Sends the channel's present value. None if it is empty."""
        value = read_channel(self.channels[name])
        if value is EMPTY:
            self.values.pop(name, None)
        else:
            self.values[name] = self.encoder.capture(value, before or self.values.get(name), spans)
        return self.values.get(name)

    def refresh_all(self) -> list[tuple[str, Ref]]:
        return [(name, captured.ref) for name in self.names if (captured := self.refresh(name))]

    def always_checked(self, count: int) -> list[Span]:
        if self._is_thorough or count <= LARGE:
            return [(0, count)]
        self.has_put_off = True
        return [(count - NEWEST, count)]

    def find_mutations(self) -> list[Mutation]:
        """The channels whose values the superstep's tasks have changed in place, with what they hold now."""
        self._is_thorough = self.is_in_view or self._allowance > 0
        self._sweeps += 1
        return self._sweep(self._due)

    def find_all_mutations(self) -> list[Mutation]:
        """The same, with nothing left for later."""
        found = self._sweep(everywhere)
        self.has_put_off = False
        return found

    def _due(self, count: int) -> list[Span]:
        spans = self.always_checked(count)
        if count > LARGE and not self.is_in_view:
            self._allowance -= count
        if older := spans[0][0]:
            start = (self._sweeps - 1) % -(-older // IN_TURN) * IN_TURN
            spans.append((start, min(start + IN_TURN, older)))
        return spans

    def _sweep(self, spans: Spans) -> list[Mutation]:
        found = []
        for name, before in list(self.values.items()):
            if before.unchanged(spans):
                continue
            was_mutated, is_late = before.was_mutated(), before.unchanged(self.always_checked)
            now = self.refresh(name)
            if was_mutated and now and not same_ref(now.ref, before.ref):
                found.append(Mutation(name, now.ref, is_late))
        return found
