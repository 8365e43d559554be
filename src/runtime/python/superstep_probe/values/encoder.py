"""Sends what is new in a value, within limits."""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

from ..protocol import Ref
from .kinds import Kind, kind_of
from .nodes import NodeWriter, Recent
from .snapshot import Captured, Part, Snapshot, Spans, everywhere

# For one value. docs/python.md lists them.
MAX_DEPTH = 100
MAX_CONTAINERS = 250_000
MAX_ITEMS = 2_000_000
MAX_CHARACTERS = 64 << 20
# Containers that hold a cycle are written again wherever they are met, which a dense web of them makes endless.
MAX_REPEATS = 10_000

REMEMBERED_ITEMS = 1_000_000
SHORT_LIST = 20
LARGEST_EXACT_NUMBER = 2**53
LONGEST_DECIMAL_BITS = 2000


class Encoder:
    def __init__(self, send: Callable[[str], None]) -> None:
        self.writer = NodeWriter(send)
        # By id. A snapshot keeps its value alive, so the id cannot pass to another.
        self.snapshots = Recent[int, Snapshot](REMEMBERED_ITEMS)

    def capture(
        self, value: object, before: Captured | None = None, spans: Spans = everywhere, *, checked: bool = False
    ) -> Captured:
        """`before` is what `value` probably grew from. `checked`: its items are known not to have changed in place."""
        walk = _Walk(self, spans, before.part if before and checked else None)
        return Captured(value, walk.part(value, *before) if before else walk.part(value, None, None))


class _Walk:
    """One pass over one value."""

    def __init__(self, encoder: Encoder, spans: Spans, checked: Part) -> None:
        self.writer = encoder.writer
        self.snapshots = encoder.snapshots
        self.spans = spans
        self.checked = checked
        self.ancestors: list[int] = []
        self.unreusable: set[int] = set()
        # Counts the cycles and cuts met so far.
        self.marks = 0
        self.containers = MAX_CONTAINERS
        self.items = MAX_ITEMS
        self.characters = MAX_CHARACTERS
        self.repeats = MAX_REPEATS

    def part(self, value: Any, before: object, before_part: Part) -> Part:
        cls = type(value)
        if value is None or cls is bool:
            return None if value is None else bool(value)
        if cls is str:
            return before_part if value is before else self._text(value, before, before_part)
        if cls is int or cls is float:
            return self._number(value)
        if (cls is list or cls is dict) and not value:
            return self._empty(value)
        known = self.snapshots.get(id(value))
        if known and self.containers > 0 and known.unchanged(self.spans):
            self.containers -= known.inner_count(known.length) + 1
            return known
        kind = kind_of(value)
        if kind.form == "scalar":
            return self.part(kind.read(value), None, None)
        if kind.form == "atom":
            return self.writer.atom(kind.type, kind.read(value))
        if refused := self._refuse(id(value)):
            self.marks += 1
            return refused
        return self._container(value, kind, known or before_part)

    def _empty(self, value: object) -> Snapshot:
        snapshot = Snapshot(value, kind_of(value))
        snapshot.ref = self.writer.empty(snapshot.kind.form)
        self.containers -= 1
        return snapshot

    def _text(self, text: str, before: object, before_part: Part) -> Ref:
        room = max(self.characters, 1000)
        self.characters -= len(text)
        if len(text) <= room:
            return self.writer.text(text, before, before_part)
        return self.writer.text(f"{text[:room]}… (truncated: {len(text) - room} more characters)")

    def _number(self, number: float) -> Ref:
        if isinstance(number, float):
            return number if math.isfinite(number) else self.writer.atom("float", repr(number))
        if abs(number) <= LARGEST_EXACT_NUMBER:
            return number
        return self.writer.atom("int", str(number) if number.bit_length() < LONGEST_DECIMAL_BITS else hex(number))

    def _refuse(self, identity: int) -> Ref:
        """The node that stands in for a container which is not to be entered."""
        if identity in self.ancestors:
            return self.writer.node({"kind": "cycle", "up": len(self.ancestors) - self.ancestors.index(identity)})
        if len(self.ancestors) >= MAX_DEPTH:
            return self.writer.truncated(f"nested more than {MAX_DEPTH} levels deep")
        if identity in self.unreusable:
            self.repeats -= 1
            if self.repeats < 0:
                return self.writer.truncated("shown elsewhere in this value")
        self.containers -= 1
        return (
            self.writer.truncated(f"more than {MAX_CONTAINERS} objects in one value") if self.containers < 0 else None
        )

    def _container(self, value: object, kind: Kind, hint: Part) -> Snapshot:
        snapshot = Snapshot(value, kind)
        snapshot.keys, items = _contents(snapshot.copy, kind)
        base = hint if isinstance(hint, Snapshot) else None
        if base and (not base.length or base.kind.form != kind.form or (base.keys is None) != (snapshot.keys is None)):
            base = None
        kept = self._kept(snapshot, items, base) if base else 0
        # A cut never parts a map's key from its value.
        end = min(len(items), (kept + max(self.items, 0) + 1) // 2 * 2)
        self.items -= end - kept
        marks = self.marks

        self.ancestors.append(id(value))
        parts = []
        for index in range(kept, end):
            if self.containers < 0 and index % 2 == 0:
                break
            if base and index < base.length:
                parts.append(self.part(items[index], base.held[index], base.parts[index]))
            else:
                parts.append(self.part(items[index], None, None))
        self.ancestors.pop()

        snapshot.fill(base, kept, items[kept : kept + len(parts)], parts)
        missing = len(items) - snapshot.length
        self.marks += missing > 0
        snapshot.complete = not missing
        snapshot.reusable = self.marks == marks
        snapshot.ref = self.writer.container(snapshot, base, kept, missing)
        if base and kept > SHORT_LIST:
            # Keeping each stage of a growing list would cost memory, and the collector's time, by the square.
            self.snapshots.drop(id(base.value))
        if snapshot.reusable:
            self.snapshots.put(id(value), snapshot, len(items) + 10)
        else:
            self.unreusable.add(id(value))
        return snapshot

    def _kept(self, snapshot: Snapshot, items: list[object], base: Snapshot) -> int:
        """How many leading items are just what they were in `base`."""
        if not base.reusable:
            return 0
        kept = min(base.length, _alike(operator.is_, items, base.held))
        if snapshot.keys and base.keys:
            kept = min(kept, _alike(operator.eq, snapshot.keys, base.keys))
        return kept if base is self.checked or base.starts_unchanged(kept, self.spans) else 0


def _alike(test: Callable[[Any, Any], bool], items: list[Any], others: list[Any]) -> int:
    """How many leading items pass `test` with their partners. It runs over a whole list in each step, so all in C."""
    rest = iter(items)
    if all(map(test, rest, others)):
        return min(len(items), len(others))
    return len(items) - operator.length_hint(rest) - 1


def _contents(copy: Any, kind: Kind) -> tuple[list[str] | None, list[object]]:
    """An object's keys and values, or else no keys and the items. A map's keys and values alternate."""
    if not isinstance(copy, dict):
        return None, copy
    if kind.role:
        copy = {key: item for key, item in copy.items() if item is not None and key != "type"}
    if kind.form == "instance":
        return list(map(str, copy)), list(copy.values())
    if set(map(type, copy)) <= {str}:
        return list(copy), list(copy.values())
    return None, list(itertools.chain.from_iterable(copy.items()))
