"""Finds the environment variables that the debugger has not been told of, so that it can redact their secrets."""

from os import environ

from .protocol import Message


class EnvironmentWatch:
    def __init__(self) -> None:
        self._told: dict[str | bytes, str | bytes] = {}

    def changes(self) -> list[Message]:
        """An `environment` event, or none if no variable has a new value."""
        # Comparing the dict behind `os.environ` takes a microsecond; decoding every variable takes a hundred.
        current: dict[str | bytes, str | bytes] = vars(environ).get("_data", {})
        if current == self._told:
            return []
        told, self._told = self._told, current.copy()
        changed = [(_text(name), _text(value)) for name, value in self._told.items() if told.get(name) != value]
        return [{"type": "environment", "variables": changed}] if changed else []


def _text(value: str | bytes) -> str:
    """As `os.fsdecode`, which calls functions that a test may have replaced."""
    return value if isinstance(value, str) else value.decode(errors="surrogateescape")
