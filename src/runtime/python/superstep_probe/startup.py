"""Waits for the program to import LangGraph.

Nothing is imported here that Python has not loaded already: the program may have modules with the same names.
"""

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

FOLDER_VARIABLE = "SUPERSTEP_LAUNCH"
ENGINE = "langgraph.pregel"
LONGEST_MESSAGE = 2000


def watch_imports() -> None:
    leave_note(type="preloaded")
    sys.meta_path.insert(0, _Finder())
    atexit.register(_note_uncaught_error)


def leave_note(**note: str) -> None:
    """Tells the launcher how far this process got, in case it never runs a graph."""
    line = ",".join(f'"{key}":"{_escaped(text)}"' for key, text in note.items())
    try:
        with open(os.path.join(os.environ[FOLDER_VARIABLE], "notes.jsonl"), "ab") as notes:
            notes.write(f"{{{line}}}\n".encode(errors="replace"))
    except (KeyError, OSError):
        # A process may outlive its launch, and must not fail for that.
        pass


def _escaped(text: str) -> str:
    return "".join(f"\\u{ord(mark):04x}" if mark < " " or mark in '"\\' else mark for mark in text)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in ("langgraph", "langgraph.graph", ENGINE):
            return None
        spec = _find_elsewhere(name, path, target)
        if spec is None:
            _note_missing_langgraph()
        elif name == ENGINE:
            _attach_once_loaded(spec)
        return spec


def _find_elsewhere(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
    others = (finder for finder in sys.meta_path if not isinstance(finder, _Finder) and hasattr(finder, "find_spec"))
    return next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)


def _attach_once_loaded(spec: ModuleSpec) -> None:
    loader = spec.loader
    if loader is None:
        return
    execute = loader.exec_module

    def exec_module(module: ModuleType) -> None:
        del loader.exec_module
        execute(module)
        _attach(module)

    vars(loader)["exec_module"] = exec_module


def _attach(engine: ModuleType) -> None:
    file = engine.__file__ or ENGINE
    try:
        from . import session
        from .hooks.install import install
    except Exception as error:
        # One of the program's own modules may hide one of the standard library's.
        leave_note(type="refused", message=f"Superstep's probe could not load, so the program ran unobserved: {error}")
        return
    try:
        install(engine)
    except Exception:
        session.engine_unknown(file)
    else:
        leave_note(type="loaded", file=file)
        session.engine_loaded()


def _note_missing_langgraph() -> None:
    leave_note(
        type="refused",
        message=f"LangGraph is not installed for the interpreter {sys.executable}. Install it there with "
        '"python -m pip install langgraph", or set "python" to the interpreter of the environment that has it.',
    )


def _note_uncaught_error() -> None:
    error = getattr(sys, "last_value", None)
    if error is None:
        return
    message = f"{type(error).__name__}: {error}"[:LONGEST_MESSAGE]
    if isinstance(error, ModuleNotFoundError):
        message += f" (in the interpreter {sys.executable})"
        if "langgraph" not in sys.modules and _find_elsewhere("langgraph", None) is None:
            _note_missing_langgraph()
    leave_note(type="threw", message=message)
