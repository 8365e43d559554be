"""Reading, writing and watching LangGraph's channels."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from .internals import BRANCH, START, Channel, Pregel, builder_of, is_a
from .unseen import unseen

EMPTY = object()
OVERWRITE = "__overwrite__"


def state_channels(pregel: Pregel) -> list[str]:
    builder = builder_of(pregel)
    if builder is not None:
        return [name for name in builder.channels if name in pregel.channels]
    internal = (BRANCH, "join:", "__pregel_", START)
    return [
        name for name, spec in pregel.channels.items() if is_a(spec, "BaseChannel") and not name.startswith(internal)
    ]


def merge_kind(channel: Channel) -> str:
    cls: Any = type(channel)
    return _merge_kind(cls)


@functools.cache
def _merge_kind(cls: Any) -> str:
    lineage = {base.__name__ for base in cls.__mro__}
    if "BinaryOperatorAggregate" in lineage:
        return "each"
    return "none" if lineage & {"LastValue", "EphemeralValue", "UntrackedValue", "AnyValue"} else "batch"


def reducer_of(channel: Channel) -> object:
    return getattr(channel, "operator", None) or getattr(channel, "reducer", None)


def read_channel(channel: Channel) -> object:
    return channel.get() if channel.is_available() else EMPTY


def holds_one_value(channel: Channel) -> bool:
    return merge_kind(channel) != "batch" or is_a(channel, "DeltaChannel")


def write_channel(channel: Channel, value: object) -> bool:
    """False if this kind of channel cannot be given `value`."""
    if holds_one_value(channel):
        channel.value = value
        if index := getattr(channel, "_idx", None):
            index.invalidate()
        return True
    if is_a(channel, "Topic") and isinstance(value, list):
        channel.values = value
        return True
    return False


def overwrite_value(update: Any) -> object:
    """The value inside an `Overwrite`, or EMPTY if `update` is none."""
    if type(update) is not dict:
        return update.value if type(update).__name__ == "Overwrite" else EMPTY
    if type(update.get("type")) is str and update["type"] == OVERWRITE:
        return update.get("value", EMPTY)
    return update.get(OVERWRITE, EMPTY) if len(update) == 1 else EMPTY


def watch_reducer(channel: Channel, reduced: Callable[[object, object, bool], None]) -> Callable[[], None]:
    """Until the returned function is called, each call of the reducer gives `reduced` its update and its result.

    Its last argument is true for LangGraph's own quick form of `add_messages`, which reuses one list within a merge.
    """
    is_indexed = getattr(channel, "_idx", None) is not None
    slot = "_indexed_reducer" if is_indexed else "operator"
    reducer = getattr(channel, slot)

    def recording(old: object, update: object, *cache: object) -> object:
        with unseen:
            result = reducer(old, update, *cache)
        reduced(update, result[0] if is_indexed else result, is_indexed)
        return result

    setattr(channel, slot, recording)
    return lambda: setattr(channel, slot, reducer)


class StandIn:
    """A proxy for `original` where LangGraph applies writes, as channels and tasks take no new attributes."""

    def __init__(self, original: Any) -> None:
        self._original = original

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._original)


class WatchedChannel(StandIn):
    def __init__(self, original: Channel, update: Callable[[Sequence[object]], bool]) -> None:
        super().__init__(original)
        self.update = update


class WatchedTask(StandIn):
    """LangGraph sorts tasks in a way that differs between versions, then reads their writes: this tells the order."""

    def __init__(self, original: Any, applied: dict[int, Any]) -> None:
        super().__init__(original)
        self._applied = applied

    @property
    def writes(self) -> Any:
        self._applied.pop(id(self._original), None)
        self._applied[id(self._original)] = self._original
        return self._original.writes
