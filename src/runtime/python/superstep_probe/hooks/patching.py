"""Wraps the methods of the program's libraries, if and when the program imports them."""

import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from ..seam.internals import Original

Patch = Callable[[Any], None]


def wrap(owner: type, name: str, hook: Callable[[Original], Original]) -> None:
    """Leaves alone a method that `owner` does not define, that is wrapped already, or that a test has mocked."""
    method = vars(owner).get(name)
    if type(method) is FunctionType and vars(method).get("superstep_wrapper") is not method:
        wrapper = functools.wraps(method)(hook(method))
        vars(wrapper)["superstep_wrapper"] = wrapper
        setattr(owner, name, wrapper)


def when_imported(patches: dict[str, Patch]) -> None:
    for name, patch in patches.items():
        if module := sys.modules.get(name):
            _apply(patch, module)
    sys.meta_path.insert(0, _Finder(patches))


def _apply(patch: Patch, module: ModuleType) -> None:
    # A module of the program's own may have a library's name.
    with suppress(AttributeError):
        patch(module)


class _Finder:
    def __init__(self, patches: dict[str, Patch]) -> None:
        self._patches = patches
        # Another tool's finder may ask every finder in turn, as this one does.
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._patches or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._finding.remove(name)
        if spec and spec.loader and not isinstance(spec.loader, type):
            self._patch_once_loaded(spec.loader, name)
        return spec

    def _patch_once_loaded(self, loader: Any, name: str) -> None:
        execute = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            # Some loaders serve many modules.
            if module.__name__ == name:
                vars(loader).pop("exec_module", None)
            execute(module)
            if module.__name__ == name:
                _apply(self._patches[name], module)

        vars(loader)["exec_module"] = exec_module
