"""Writes value nodes: an equal node only once, and a changed value as its difference from the one before."""

from collections.abc import Callable
from typing import Generic, TypeVar

from ..connection import to_json
from ..protocol import Message, Ref, present
from .snapshot import Part, Snapshot, ref_of, same_ref

INLINE_CHARACTERS = 64
PIECE_CHARACTERS = 1 << 20
REMEMBERED_CHARACTERS = 16 << 20

# An object with no more keys than this is sent whole, so that equal ones become one node.
SMALL_OBJECT = 16

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Forgets what was added long ago, so that a long-lived server does not grow without end."""

    def __init__(self, capacity: int) -> None:
        self._capacity = self._room = capacity
        self._young: dict[Key, Value] = {}
        self._old: dict[Key, Value] = {}

    def get(self, key: Key) -> Value | None:
        return self._young.get(key) or self._old.get(key)

    def put(self, key: Key, value: Value, weight: int) -> Value:
        if self._room < 0:
            self._old, self._young, self._room = self._young, {}, self._capacity
        self._room -= weight
        self._young[key] = value
        return value

    def drop(self, key: Key) -> None:
        self._young.pop(key, None)
        self._old.pop(key, None)

    def clear(self) -> None:
        self._old, self._young, self._room = {}, {}, self._capacity


class NodeWriter:
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._count = 0
        self._empties: dict[str, Ref] = {}
        self._nodes = Recent[str, Ref](REMEMBERED_CHARACTERS)
        self._texts = Recent[str, Ref](REMEMBERED_CHARACTERS)

    def node(self, node: Message) -> Ref:
        json = to_json(node)
        return self._nodes.get(json) or self._nodes.put(json, self._write(json), len(json) + INLINE_CHARACTERS)

    def empty(self, form: str) -> Ref:
        if form not in self._empties:
            node = {"kind": "list", "items": []} if form == "list" else {"kind": "object", "entries": []}
            self._empties[form] = self.node(node)
        return self._empties[form]

    def atom(self, type_name: str | None, text: str) -> Ref:
        return self.node({"kind": "atom", "type": type_name, "text": text})

    def truncated(self, reason: str) -> Ref:
        return self.node({"kind": "truncated", "reason": reason})

    def text(self, text: str, before: object = None, before_part: Part = None) -> Ref:
        if len(text) <= INLINE_CHARACTERS:
            return text
        if known := self._texts.get(text):
            return known
        ref, done = None, 0
        if type(before) is str and isinstance(before_part, tuple) and text.startswith(before):
            ref, done = before_part, len(before)
        for start in range(done, len(text), PIECE_CHARACTERS):
            ref = self._write(to_json({"kind": "text", **_base(ref), "text": text[start : start + PIECE_CHARACTERS]}))
        return self._texts.put(text, ref, len(text))

    def container(self, snapshot: Snapshot, base: Snapshot | None, kept: int, missing: int) -> Ref:
        """The first `kept` parts are known to be those of `base`. `missing` more did not fit."""
        if base is None or base.kind != snapshot.kind or not base.complete:
            base, kept = None, 0
        if snapshot.keys is None:
            return self._sequence(snapshot, base, kept, missing)
        return self._object(snapshot, snapshot.keys, base, kept, missing)

    def _sequence(self, snapshot: Snapshot, base: Snapshot | None, keep: int, missing: int) -> Ref:
        form, _, type_name, _ = snapshot.kind
        width = 2 if form == "dict" else 1
        if base:
            most = min(snapshot.length, base.length)
            while keep < most and same_ref(ref_of(snapshot.parts[keep]), ref_of(base.parts[keep])):
                keep += 1
            if keep == snapshot.length == base.length and not missing:
                return base.ref
        keep -= keep % width
        items = [ref_of(part) for part in snapshot.parts[keep : snapshot.length]]
        if missing:
            items += [self.truncated(f"{missing // width} more items")] * width
        shared = {**_base(base.ref), "keep": keep // width} if base and keep else {}
        if form == "dict":
            entries = list(zip(items[::2], items[1::2], strict=True))
            return self.node({"kind": "map", "type": type_name or "dict", **shared, "entries": entries})
        return self.node({"kind": form, **present(type=type_name), **shared, "items": items})

    def _object(self, snapshot: Snapshot, keys: list[str], base: Snapshot | None, kept: int, missing: int) -> Ref:
        _, _, type_name, role = snapshot.kind
        if not (base and base.keys and snapshot.length > SMALL_OBJECT and base.keys == keys[: base.length]):
            base, kept = None, 0
        entries = []
        for index in range(kept, snapshot.length):
            ref = ref_of(snapshot.parts[index])
            if not (base and index < base.length and same_ref(ref, ref_of(base.parts[index]))):
                entries.append((keys[index], ref))
        if missing:
            entries.append(("…", self.truncated(f"{missing} more keys")))
        if base and not entries:
            return base.ref
        head = {"kind": "object", **present(type=type_name, role=role), **_base(base.ref if base else None)}
        return self.node({**head, "entries": entries})

    def _write(self, json: str) -> tuple[int]:
        self._count += 1
        ref = (self._count - 1,)
        self._send(json)
        return ref


def _base(ref: Ref) -> Message:
    return {"base": ref[0]} if isinstance(ref, tuple) else {}
