"""Reads the program's values without running its code: no property, `__getattr__`, `__iter__` or `__repr__`."""

import collections
import enum
import functools
import types
from collections.abc import Callable
from typing import Any, NamedTuple

from ..protocol import PROBE_VARIABLE

# A model client, or another live service that may hold credentials.
SERVICE_CLASSES = {"Runnable", "Embeddings", "VectorStore", "BaseStore", "BaseCheckpointSaver", "BaseSettings"}
SECRET_CLASSES = {"SecretStr", "SecretBytes", "Secret", "_Environ"}
SERVICE_FIELDS = {"api_key", "_api_key", "auth_token", "credentials", "_client", "_auth", "auth", "_sock"}

# The classes of these libraries have a short text, and insides that say nothing to the user.
TEXT_MODULES = {"datetime", "decimal", "fractions", "ipaddress", "numpy", "pandas", "pathlib", "re", "uuid", "zoneinfo"}
UNREAD_MODULES = {"_asyncio", "_io", "_thread", "asyncio", "concurrent", "logging", "socket", "threading", "weakref"}
LONGEST_TEXT = 1000

ROLES = {
    "HumanMessage": "human",
    "AIMessage": "ai",
    "SystemMessage": "system",
    "ToolMessage": "tool",
    "RemoveMessage": "remove",
    "BaseMessage": "other",
}


class Kind(NamedTuple):
    """`form` is scalar, atom, list, set, dict or instance. `read` gives the scalar, the text or a shallow copy."""

    form: str
    read: Callable[[Any], Any]
    type: str | None = None
    role: str | None = None


def _fixed(name: str, text: str) -> Kind:
    return Kind("atom", lambda _: text, name)


def kind_of(value: object) -> Kind:
    cls: Any = type(value)
    kind = _kind_of_class(cls)
    if kind.form == "dict" and isinstance(value, dict) and dict.__contains__(value, PROBE_VARIABLE):
        return _fixed("environment", "(environment, not recorded)")
    if kind.form == "instance" and not kind.role and not SERVICE_FIELDS.isdisjoint(kind.read(value)):
        return _fixed(type(value).__name__, f"({type(value).__name__}, not recorded)")
    return kind


@functools.lru_cache(maxsize=1024)
def _kind_of_class(cls: Any) -> Kind:
    name: str = cls.__name__
    lineage = [base.__name__ for base in cls.__mro__]
    if not (SERVICE_CLASSES | SECRET_CLASSES).isdisjoint(lineage):
        return _fixed(name, f"({name}, not recorded)")
    for scalar, exact in ((str, str.__str__), (int, int.__int__), (float, float.__float__)):
        if issubclass(cls, scalar):
            return Kind("scalar", exact)
    if issubclass(cls, dict):
        read = _ordered_copy if issubclass(cls, collections.OrderedDict) else lambda value: dict(dict.items(value))
        return Kind("dict", dict.copy if cls is dict else read, None if cls is dict else name)
    if cls is types.MappingProxyType:
        return Kind("dict", dict, name)
    if cls is list:
        return Kind("list", list.copy)
    for base in (list, tuple, collections.deque, set, frozenset):
        if issubclass(cls, base):
            return Kind("set" if base in (set, frozenset) else "list", functools.partial(_items, base), name)
    text = _text_reader(cls)
    if text:
        return Kind("atom", lambda value: text(value)[:LONGEST_TEXT], name)
    if _library(cls) in UNREAD_MODULES or (_library(cls) == "builtins" and not issubclass(cls, BaseException)):
        return _fixed(name, f"({name})")
    role = next(ROLES[base] for base in lineage if base in ROLES) if "BaseMessage" in lineage else None
    return Kind("instance", attributes, name, role)


def _library(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _items(base: Any, value: object) -> list[object]:
    return list(base.__iter__(value))


def _ordered_copy(value: Any) -> dict[object, object]:
    return dict(collections.OrderedDict.items(value))


def _text_reader(cls: type) -> Callable[[Any], str] | None:
    if issubclass(cls, enum.Enum):
        return lambda member: f"{cls.__name__}.{member._name_}"
    if issubclass(cls, (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)):
        return lambda value: str(value.__name__)
    if cls in (bytes, bytearray):
        return lambda value: repr(value[:LONGEST_TEXT])
    if cls in (complex, range):
        return repr
    known: Any = next((base for base in cls.__mro__ if _library(base) in TEXT_MODULES), None)
    text: Callable[[Any], str] | None = known and known.__str__
    return text


@functools.lru_cache(maxsize=1024)
def slots_of(cls: Any) -> dict[str, types.MemberDescriptorType]:
    members = [item for base in reversed(cls.__mro__) for item in vars(base).items()]
    return {name: slot for name, slot in members if type(slot) is types.MemberDescriptorType and name[:2] != "__"}


def own_dict(value: object, name: str = "__dict__") -> dict[str, Any] | None:
    try:
        found = object.__getattribute__(value, name)
    except AttributeError:
        return None
    return found if type(found) is dict else None


def attributes(value: object) -> dict[str, Any]:
    """A copy of an instance's data."""
    found = {**(own_dict(value) or {}), **(own_dict(value, "__pydantic_extra__") or {})}
    cls: Any = type(value)
    for name, slot in slots_of(cls).items():
        try:
            found[name] = slot.__get__(value)
        except AttributeError:
            continue
    if issubclass(type(value), BaseException):
        found["args"] = object.__getattribute__(value, "args")
    return found


def fields(value: object) -> dict[Any, Any]:
    """A copy of the entries of a dict or the data of an instance. Nothing for any other value."""
    kind = kind_of(value)
    found: dict[Any, Any] = kind.read(value) if kind.form in ("dict", "instance") else {}
    return found
