"""An edit makes copies, and the parts of a circular value would still point back to the originals."""

from collections.abc import Callable
from typing import Any

from .attributes import set_attribute
from .kinds import contents, fields, kind_of

# The id of each value that an edit has patched, and its patched copy.
Copies = dict[int, Any]


def close_cycles(edited: Any, copies: Copies, copy: Callable[[Any], Any]) -> Any:
    """`edited`, with a copy of everything in it that leads back to a patched value, leading to that one's copy."""
    holders = _holders_in(edited)
    leading = {old: _leading_to(old, holders) for old in copies}
    replaced = {old: made for old, made in copies.items() if old in leading[old]}
    affected = {holder for old in replaced for holder in leading[old]}
    twins: Copies = {}
    unfinished: list[Any] = []

    def twin_of(value: Any) -> Any:
        source = replaced.get(id(value), value)
        if id(source) in affected and id(source) not in twins:
            if isinstance(source, (tuple, frozenset)):
                twins[id(source)] = getattr(source, "_make", type(source))(map(twin_of, source))
            else:
                twins[id(source)] = copy(source)
                unfinished.append(twins[id(source)])
        return twins.get(id(source), source)

    result = twin_of(edited)
    while unfinished:
        _replace_parts(unfinished.pop(), twin_of)
    return result


def _holders_in(root: Any) -> dict[int, list[int]]:
    """For each container that `root` leads to, those that hold it. All are named by their ids."""
    holders: dict[int, list[int]] = {id(root): []}
    found = [root] if _is_container(root) else []
    for holder in found:
        for part in filter(_is_container, contents(holder, kind_of(holder))[1]):
            if id(part) not in holders:
                found.append(part)
            holders.setdefault(id(part), []).append(id(holder))
    return holders


def _is_container(value: Any) -> bool:
    return kind_of(value).form not in ("scalar", "atom")


def _leading_to(target: int, holders: dict[int, list[int]]) -> set[int]:
    leading: set[int] = set()
    pending = [target]
    while pending:
        new = set(holders.get(pending.pop(), ())) - leading
        leading |= new
        pending += new
    return leading


def _replace_parts(twin: Any, twin_of: Callable[[Any], Any]) -> None:
    kind = kind_of(twin)
    if kind.form == "instance":
        for name, part in fields(twin).items():
            set_attribute(twin, name, twin_of(part))
        return
    parts = kind.read(twin)
    twin.clear()
    if kind.form == "dict":
        for key, part in parts.items():
            twin[twin_of(key)] = twin_of(part)
    else:
        (twin.update if kind.form == "set" else twin.extend)(map(twin_of, parts))
