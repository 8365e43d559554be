"""What a value was when it was sent, kept so that a change in place can be found, and undone.

A snapshot lists every container inside its value beside a shallow copy. One `==` of the two lists then checks the whole
value at the speed of C, since Python takes identical items to be equal without looking into them.
"""

import collections
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ..protocol import Ref
from .kinds import Kind, own_dict, slots_of

Item = TypeVar("Item")

# Most containers in a chat are empty. They share these, which nothing ever adds to.
NO_ITEMS: list[Any] = []
NO_ENTRIES: dict[str, Any] = {}


Span: TypeAlias = tuple[int, int]
# Given the number of containers inside a value, says which of them to compare.
Spans: TypeAlias = Callable[[int], list[Span]]


def everywhere(count: int) -> list[Span]:
    return [(0, count)]


class Attributes(dict[str, Any]):
    """The copy of an instance's data."""

    __slots__ = ("owner",)
    owner: type


class Reread:
    """Stands in for a container whose own `==` will not do, because it is the program's or ignores the data."""

    __slots__ = ("read", "value")

    def __init__(self, value: object, read: Callable[[Any], Any]) -> None:
        self.value = value
        self.read = read

    def __eq__(self, copy: object) -> bool:
        return bool(self.read(self.value) == copy)


def watch(value: Any, kind: Kind) -> tuple[Any, Any]:
    """Gives something live and a copy, which are equal for as long as `value` itself does not change."""
    cls: Any = type(value)
    if cls is list or cls is dict:
        return value, value.copy() if value else NO_ITEMS if cls is list else NO_ENTRIES
    if kind.form != "instance":
        return Reread(value, kind.read), kind.read(value)
    copy = Attributes(kind.read(value))
    copy.owner = cls
    data = own_dict(value)
    # Pydantic gives a model a new `__dict__` when it validates an assignment.
    config = getattr(cls, "model_config", None)
    is_replaced = type(config) is dict and config.get("validate_assignment")
    is_all = data is not None and len(data) == len(copy) and not slots_of(cls)
    return (data if is_all and not is_replaced else Reread(value, kind.read)), copy


def same(live: object, copy: object) -> bool:
    try:
        return bool(live == copy)
    except Exception:
        return False


def first(items: list[Item], count: int) -> list[Item]:
    return items if len(items) == count else items[:count]


class Snapshot:
    """A snapshot that grew from another appends to the same lists, so each reads only its own first items of them."""

    __slots__ = (
        *("value", "kind", "ref", "live", "copy", "keys", "reusable", "complete"),
        *("length", "held", "parts", "ends", "inner", "inner_copies"),
    )

    def __init__(self, value: object, kind: Kind) -> None:
        self.value = value
        self.kind = kind
        self.ref: Ref = None
        self.live, self.copy = watch(value, kind)
        self.keys: list[str] | None = None
        # Without a cycle or a cut inside, it reads the same wherever the value is met.
        self.reusable = True
        self.complete = True
        self.length = 0
        self.held: list[object] = NO_ITEMS
        self.parts: list[Part] = NO_ITEMS
        # For each item, where its containers end in `inner`.
        self.ends: list[int] = NO_ITEMS
        self.inner: list[Any] = NO_ITEMS
        self.inner_copies: list[Any] = NO_ITEMS

    def inner_count(self, items: int) -> int:
        return self.ends[items - 1] if items else 0

    def starts_unchanged(self, items: int, spans: Spans) -> bool:
        inner, copies = self.inner, self.inner_copies
        for start, end in spans(self.inner_count(items)):
            if not (same(inner, copies) if end - start == len(inner) else same(inner[start:end], copies[start:end])):
                return False
        return True

    def unchanged(self, spans: Spans) -> bool:
        return same(self.live, self.copy) and self.starts_unchanged(self.length, spans)

    def fill(self, base: "Snapshot | None", kept: int, items: list[object], parts: list["Part"]) -> None:
        """Gives it the first `kept` items of `base`, and then `items` with their `parts`."""
        if not (base and kept):
            self.held, self.parts, self.ends, self.inner, self.inner_copies = [], [], [], [], []
        elif len(base.held) == kept:
            self.held, self.parts, self.ends = base.held, base.parts, base.ends
            self.inner, self.inner_copies = base.inner, base.inner_copies
        else:
            count = base.inner_count(kept)
            self.held, self.parts, self.ends = base.held[:kept], base.parts[:kept], base.ends[:kept]
            self.inner, self.inner_copies = base.inner[:count], base.inner_copies[:count]
        inner, copies = self.inner, self.inner_copies
        for part in parts:
            if isinstance(part, Snapshot):
                inner.append(part.live)
                copies.append(part.copy)
                if count := part.inner_count(part.length):
                    inner += first(part.inner, count)
                    copies += first(part.inner_copies, count)
            self.ends.append(len(inner))
        self.held += items
        self.parts += parts
        self.length = kept + len(parts)

    def pairs(self) -> Iterator[tuple[Any, Any]]:
        yield self.live, self.copy
        yield from zip(first(self.inner, self.inner_count(self.length)), self.inner_copies, strict=False)


Part: TypeAlias = Ref | Snapshot


def ref_of(part: Part) -> Ref:
    return part.ref if isinstance(part, Snapshot) else part


def same_ref(a: Ref, b: Ref) -> bool:
    return type(a) is type(b) and a == b


class Captured(NamedTuple):
    """A value as it was when it was sent."""

    value: Any
    part: Part

    @property
    def ref(self) -> Ref:
        return ref_of(self.part)

    @property
    def weight(self) -> int:
        """About how much of its own a `memento` keeps, in entries."""
        if type(self.value) is str:
            return len(self.value) // 64
        return self.part.length if isinstance(self.part, Snapshot) and type(self.value) is not list else 0

    def unchanged(self, spans: Spans) -> bool:
        return not isinstance(self.part, Snapshot) or self.part.unchanged(spans)

    def was_mutated(self) -> bool:
        """Whether it changed by more than libraries do to a value that is merely read or merged."""
        pairs = self.part.pairs() if isinstance(self.part, Snapshot) else ()
        return any(not same(live, copy) and not _is_bookkeeping(live, copy) for live, copy in pairs)

    def memento(self) -> Callable[[], object]:
        """Gives a function that undoes whatever changes in place from now on, and returns the value."""
        value, part = self
        if not isinstance(part, Snapshot):
            return lambda: value
        if type(value) is not list or not part.complete:
            return lambda: _undo(part.pairs(), value)
        # A growing list is a new object in every step, while its snapshots share their items. So let the list go.
        held, length, count = part.held, part.length, part.inner_count(part.length)
        inner, copies = part.inner, part.inner_copies
        return lambda: _undo(zip(inner[:count], copies, strict=False), held[:length])


def _is_bookkeeping(live: Any, copy: Any) -> bool:
    """A message that is given its id, or an instance that fills a cache."""
    if not isinstance(copy, dict):
        return False
    now = live.read(live.value) if isinstance(live, Reread) else live
    changed = {key for key in (*now, *copy) if key not in now or key not in copy or not same([now[key]], [copy[key]])}
    if "content" in copy and copy.get("id") is None:
        changed.discard("id")
    owner = copy.owner if isinstance(copy, Attributes) else None
    return all(
        owner and (key.startswith("_") or isinstance(getattr(owner, key, None), functools.cached_property))
        for key in changed
    )


def _undo(pairs: Iterator[tuple[Any, Any]], value: object) -> object:
    for live, copy in pairs:
        if same(live, copy):
            continue
        target = live.value if isinstance(live, Reread) else live
        if isinstance(target, (list, collections.deque)):
            target.clear()
            target.extend(copy)
        elif isinstance(target, set):
            target.clear()
            target.update(copy)
        elif isinstance(target, dict):
            target.clear()
            for key, item in copy.items():
                target[key] = item
        elif isinstance(copy, Attributes):
            for name, item in copy.items():
                object.__setattr__(target, name, item)
    return value
