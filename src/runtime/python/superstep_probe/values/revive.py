"""Turns what the user typed into a value for the program. The program's own values are copied, never changed."""

import collections
import copy
import datetime
import decimal
import enum
import re
import sys
import uuid
from collections.abc import Callable
from typing import Any

from ..protocol import Json, Refusal
from .attributes import set_attribute
from .cycles import Copies, close_cycles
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


def apply_edit(json: Json, current: Any) -> Any:
    """The new value of a channel."""
    copies: Copies = {}
    return close_cycles(revive(json, current, copies), copies, _copy)


def revive(json: Json, current: Any, copies: Copies | None = None) -> Any:
    """The value that `json` stands for: a patch of `current` (runtime/patch.ts), or a value as a recording shows it.

    What the user left alone stays the very same object, which is the only way to keep a function or a client.
    """
    kind = kind_of(current)
    if isinstance(json, list):
        return _revive_items(json, current, None)
    if not isinstance(json, dict):
        return _revive_scalar(json, current)
    name = json.get("$type")
    rest = {key: part for key, part in json.items() if key != "$type"}
    if not isinstance(name, str):
        return _revive_fields(json, current, None)
    if name in ("$fields", "$items"):
        return _patch(json, current, {} if copies is None else copies)
    if name == "$number":
        return _revive_number(json["text"], current)
    if name == "$undefined":
        return None
    if kind.form == "atom" and (name, rest) == (kind.type, {"text": kind.read(current)}):
        return current
    if rest.keys() == {"text"} and name in ATOMS:
        return ATOMS[name](rest["text"])
    if rest.keys() == {"text"} and isinstance(current, enum.Enum) and name == kind.type:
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


def revive_answer(json: Json) -> Any:
    """An interrupt's answer is plain data, so a `$type` key in it is the user's own, unless it marks a constant."""
    if isinstance(json, list):
        return [revive_answer(part) for part in json]
    if not isinstance(json, dict):
        return json
    if json.get("$type") in ("$number", "$undefined"):
        return revive(json, None)
    return {key: revive_answer(part) for key, part in json.items()}


def _revive_number(text: str, current: Any) -> Any:
    integer = re.fullmatch(r"([-+]?\d+)n?", text)
    if isinstance(current, decimal.Decimal):
        return decimal.Decimal(integer[1] if integer else text)
    return int(integer[1]) if integer and type(current) is not float else float(text)


def _revive_scalar(json: Json, current: Any) -> Any:
    """JSON has one kind of number, and shows a member of a string enum as its string."""
    is_number = type(json) is int
    if isinstance(current, enum.Enum) and isinstance(current, (str, int)):
        return next((member for member in type(current) if member.value == json), json)
    if type(json) in (int, float) and isinstance(current, decimal.Decimal):
        return decimal.Decimal(str(json))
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
    if is_alike:
        return _copy_with_items(current, items)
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
    return _copy_with_fields(current, values, [key for key in old if key not in values])


def _patch(patch: Json, current: Any, copies: Copies) -> Any:
    if patch["$type"] == "$fields":
        made = _patch_fields(patch, current, copies)
    else:
        made = _patch_items(patch["pieces"], current, copies)
    copies[id(current)] = made
    return made


def _patch_fields(patch: Json, current: Any, copies: Copies) -> Any:
    if kind_of(current).form not in ("dict", "instance"):
        raise _cannot_patch()
    old = fields(current)
    values = {key: old[old_key] for key, old_key in patch["renamed"]}
    values.update({key: revive(part, old.get(key), copies) for key, part in patch["set"]})
    return _copy_with_fields(current, values, patch["removed"])


def _copy_with_fields(current: Any, values: dict[Any, Any], removed: list[Any]) -> Any:
    kind = kind_of(current)
    if kind.form == "dict":
        made = _copy(current)
        for key in removed:
            del made[key]
        for key, item in values.items():
            made[key] = item
        return made
    if removed and not kind.role:
        raise Refusal(f'"{removed[0]}" cannot be removed from a {kind.type}. Set it to None instead.')
    made = _copy(current)
    # A recording leaves out the fields of a message that are None.
    for key, item in {**dict.fromkeys(removed), **values}.items():
        _set_attribute(made, key, item)
    return made


def _set_attribute(instance: Any, key: str, item: object) -> None:
    """Works on frozen classes too. Pydantic notes which fields were given, and leaves the others out of some dumps."""
    set_attribute(instance, key, item)
    given: set[str] = getattr(instance, "__pydantic_fields_set__", set())
    if not key.startswith("_"):
        given.add(key)


def _patch_items(pieces: list[Json], current: Any, copies: Copies) -> Any:
    kind = kind_of(current)
    if kind.form not in ("list", "set", "dict"):
        raise _cannot_patch()
    old = [list(pair) for pair in kind.read(current).items()] if kind.form == "dict" else kind.read(current)
    items = []
    for piece in pieces:
        if "replaces" in piece:
            items.append(revive(piece["value"], old[piece["replaces"]], copies))
        elif "value" in piece:
            items.append(revive(piece["value"], old[piece["like"]] if "like" in piece else None))
        else:
            items += old[piece["start"] : piece.get("end")]
    return _copy_with_items(current, items)


def _copy_with_items(current: Any, items: list[Any]) -> Any:
    """A copy keeps what a new collection would lose, such as a deque's `maxlen` or a defaultdict's factory."""
    if isinstance(current, (tuple, frozenset)):
        return getattr(current, "_make", type(current))(items)
    made = _copy(current)
    made.clear()
    if isinstance(made, dict):
        for key, item in items:
            made[key] = item
    elif isinstance(made, set):
        made.update(items)
    else:
        made.extend(items)
    return made


def _copy(current: Any) -> Any:
    made = copy.copy(current)
    if made is current:
        raise _cannot_patch()
    return made


def _cannot_patch() -> Refusal:
    return Refusal("The debugger cannot change a part of this value. Replace the whole of it.")


def _cannot_make(name: str) -> Refusal:
    return Refusal(f'The debugger cannot make a value of type "{name}". Replace it with plain JSON.')
