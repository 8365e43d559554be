"""Places in the user's own code."""

import functools
import os
import traceback
from types import CodeType, FunctionType, MethodType

from .protocol import Message, present

LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
PACKAGE_FOLDERS = (f"{os.sep}site-packages{os.sep}", f"{os.sep}dist-packages{os.sep}")
MOST_WRAPPERS = 20
LONGEST_MESSAGE = 10_000


def _position(file: str, line: int | None) -> Message | None:
    is_library = file.startswith(LIBRARY_FOLDERS) or any(folder in file for folder in PACKAGE_FOLDERS)
    return {"file": file, "line": line, "column": 1} if line and os.path.isabs(file) and not is_library else None


def _unwrap(function: object) -> object:
    """The function inside partials, bound methods, decorators and callable instances."""
    for _ in range(MOST_WRAPPERS):
        if isinstance(function, functools.partial):
            function = function.func
        elif isinstance(function, MethodType):
            function = function.__func__
        elif isinstance(function, FunctionType):
            if "__wrapped__" not in vars(function):
                break
            function = vars(function)["__wrapped__"]
        elif isinstance(call := vars(type(function)).get("__call__"), FunctionType):
            function = call
        else:
            break
    return function


def code_of(function: object) -> CodeType | None:
    inner = _unwrap(function)
    return inner.__code__ if isinstance(inner, FunctionType) else None


def source_of(function: object) -> Message | None:
    code = code_of(function)
    return _position(code.co_filename, code.co_firstlineno) if code else None


def name_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    # A decorator of LangGraph's hides the name that the user wrote.
    if str(getattr(function, "__module__", "")).startswith("langgraph.") and name.endswith("add_messages"):
        return "add_messages"
    return str(name).strip("<>")


def describe_failure(error: BaseException) -> Message:
    name = type(error).__name__
    try:
        message = str(error)
    except Exception:
        message = ""
    # LangGraph quotes an invalid update in full.
    if len(message) > LONGEST_MESSAGE:
        message = f"{message[:LONGEST_MESSAGE]}… (truncated)"
    places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    positions = [_position(code.co_filename, line) for code, line in places]
    frames = [f'  File "{code.co_filename}", line {line}, in {code.co_name}' for code, line in places]
    stack = "\n".join(["Traceback (most recent call last):", *frames, f"{name}: {message}"])
    return {
        "name": name,
        "message": message,
        "stack": stack,
        **present(source=next(filter(None, reversed(positions)), None)),
    }
