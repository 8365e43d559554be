"""From the JSON in which a recording shows a value back to a value for the program."""

import collections
import copy
import datetime
import decimal
import enum
import sys
import uuid
from collections.abc import Callable
from typing import Any

from ..protocol import Json, Refusal
from .kinds import ROLES, fields, kind_of

ATOMS: dict[str, Callable[[str], object]] = {
    "int": lambda text: int(text, 0),
    "float": float,
    "Decimal": decimal.Decimal,
    "UUID": uuid.UUID,
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
}
COLLECTIONS: dict[str, Callable[[list[Any]], object]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": collections.deque,
}


def revive(json: Json, current: Any) -> Any:
    """What the user left as it was in `current` stays the very same object, the only way to keep a client."""
    kind = kind_of(current)
    if isinstance(json, list):
        return _revive_items(json, current, None)
    if not isinstance(json, dict):
        return _revive_scalar(json, current)
    name = json.get("$type")
    rest = {key: part for key, part in json.items() if key != "$type"}
    if not isinstance(name, str):
        return _revive_fields(json, current, None)
    if name in ("cycle", "truncated") or (
        kind.form == "atom" and (name, rest) == (kind.type, {"text": kind.read(current)})
    ):
        return current
    if rest.keys() == {"text"} and name in ATOMS:
        return ATOMS[name](rest["text"])
    if rest.keys() == {"text"} and isinstance(current, enum.Enum):
        return type(current)[rest["text"].rpartition(".")[2]]
    if rest.keys() == {"items"} and (name in COLLECTIONS or kind.form in ("list", "set")):
        return _revive_items(rest["items"], current, name)
    if rest.keys() == {"entries"} and (name == "dict" or kind.form == "dict"):
        return _revive_fields(
            {revive(key, None): part for key, part in rest["entries"]},
            current,
            kind.type if kind.form == "dict" else None,
        )
    return _revive_fields(rest, current, name)


def _revive_scalar(json: Json, current: Any) -> Any:
    """JSON has one kind of number, and shows a member of a string enum as its string."""
    is_number = type(json) is int
    if isinstance(current, enum.Enum) and isinstance(current, (str, int)):
        return next((member for member in type(current) if member.value == json), json)
    if is_number and type(current) is float:
        json = float(json)
    return current if type(json) is type(current) and json == current else json


def _revive_items(json: list[Json], current: Any, name: str | None) -> Any:
    kind = kind_of(current)
    old = kind.read(current) if kind.form in ("list", "set") else []
    items = [revive(part, old[index] if index < len(old) else None) for index, part in enumerate(json)]
    is_alike = kind.form in ("list", "set") and kind.type == name
    if is_alike and len(old) == len(items) and all(a is b for a, b in zip(old, items, strict=True)):
        return current
    if name is None:
        return items
    if is_alike and hasattr(current, "_make"):
        return current._make(items)
    if name in COLLECTIONS:
        return COLLECTIONS[name](items)
    raise _cannot_make(name)


def _revive_fields(json: dict[Any, Json], current: Any, name: str | None) -> Any:
    kind = kind_of(current)
    old = fields(current)
    values = {key: revive(part, old.get(key)) for key, part in json.items()}
    is_alike = kind.form in ("dict", "instance") and kind.type == name
    shown = {key for key, item in old.items() if not (kind.role and (item is None or key == "type"))}
    if is_alike and shown == values.keys() and all(old[key] is item for key, item in values.items()):
        return current
    if name is None:
        return values
    if name in ROLES:
        return getattr(sys.modules["langchain_core.messages"], name)(**values)
    if not is_alike:
        raise _cannot_make(name)
    made = copy.copy(current)
    if kind.form == "dict":
        made.clear()
        made.update(values)
    else:
        for key, item in values.items():
            object.__setattr__(made, key, item)
    return made


def _cannot_make(name: str) -> Refusal:
    return Refusal(f'The debugger cannot make a value of type "{name}". Replace it with plain JSON.')
