"""Waits for the program to import LangGraph.

No module of the standard library is imported here that a module of the program could hide.
"""

from __future__ import annotations

import atexit
import sys

from .unpatched import Launch, System, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

ENGINE = "langgraph.pregel"
# The message only has to name the error, whose full text Python has printed already.
LONGEST_MESSAGE = 2000


def watch_imports() -> None:
    leave_note(type="preloaded")
    sys.meta_path.insert(0, _Finder())
    # Registered first, so they run after the program's own exit handlers, which may still invoke a graph.
    atexit.register(_disconnect)
    atexit.register(_note_uncaught_error)


def leave_note(**note: str) -> None:
    """Tells the launcher how far this process got, in case it never runs a graph."""
    if not Launch.folder:
        return
    try:
        with System.File(f"{Launch.folder}/notes.jsonl", "a") as notes:
            notes.write(f"{to_json(note)}\n".encode())
    except OSError:
        # A process may outlive its launch, and must not fail for that.
        pass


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
        from . import probe
        from .hooks.install import install
    except Exception as error:
        # One of the program's own modules may hide one of the standard library's.
        leave_note(type="refused", message=f"Superstep's probe could not load, so the program ran unobserved: {error}")
        return
    try:
        install(engine)
    except Exception:
        probe.engine_unknown(file)
    else:
        leave_note(type="loaded", file=file)
        probe.engine_loaded()


def _note_missing_langgraph() -> None:
    leave_note(type="no-langgraph", interpreter=sys.executable)


def _disconnect() -> None:
    if probe := sys.modules.get(f"{__package__}.probe"):
        probe.process_ending()


def _note_uncaught_error() -> None:
    error = getattr(sys, "last_value", None)
    if error is not None:
        note_error(error)


def note_error(error: BaseException) -> None:
    message = f"{type(error).__name__}: {error}"[:LONGEST_MESSAGE]
    if isinstance(error, ModuleNotFoundError):
        message += f" (in the interpreter {sys.executable})"
        if "langgraph" not in sys.modules and _find_elsewhere("langgraph", None) is None:
            _note_missing_langgraph()
    leave_note(type="threw", message=message)
