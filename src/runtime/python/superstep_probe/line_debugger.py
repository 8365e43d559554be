"""debugpy, for line breakpoints and Step Into. It is optional, and loaded only when the debugger asks."""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from .protocol import Message, Refusal
from .sources import code_of

_port: int | None = None


def start(command: Message) -> Message:
    """Obeys `listen`, and gives the fields of the reply."""
    return {"port": listen()}


def listen() -> int:
    global _port
    if _port is not None:
        return _port
    # Otherwise it prints a warning about frozen modules among the program's output.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    try:
        debugpy = importlib.import_module("debugpy")
    except ImportError:
        raise Refusal(
            f'debugpy is not installed for {sys.executable}. Install it there with "python -m pip install debugpy".'
        ) from None
    # The probe follows child processes by itself.
    debugpy.configure(subProcess=False)
    _port = int(debugpy.listen(("127.0.0.1", 0))[1])
    return _port


def trace_this_thread() -> None:
    """debugpy cannot always reach a thread that was running before it was loaded."""
    if _port is not None:
        sys.modules["debugpy"].debug_this_thread()


def stopping_once() -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a decorator. Whichever of its functions is called first stops the line debugger at its first line."""
    is_due = True

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            nonlocal is_due
            code = code_of(function)
            if is_due and code and _port is not None and sys.modules["debugpy"].is_client_connected():
                is_due = False
                sys.setprofile(functools.partial(_stop_on_entry, code, sys.getprofile()))
            return function(*args, **kwargs)

        return call

    return decorate


def _stop_on_entry(code: CodeType, previous: Any, frame: FrameType, event: str, _argument: object) -> None:
    if event == "call" and frame.f_code is code:
        sys.setprofile(previous)
        sys.modules["pydevd"].settrace(suspend=True, trace_only_current_thread=True, stop_at_frame=frame)
