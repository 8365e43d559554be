import math
import time


class Clock:
    """Seconds that pass only while nothing holds it, so that time at a stop counts for no duration or timeout."""

    def __init__(self) -> None:
        self._holds = 0
        self._held_since = 0.0
        self._held_for = 0.0
        self._released_at = -math.inf

    def now(self) -> float:
        return (self._held_since if self._holds else time.monotonic()) - self._held_for

    def hold(self) -> None:
        if not self._holds:
            self._held_since = time.monotonic()
        self._holds += 1

    def release(self) -> None:
        if self._holds == 1:
            self._released_at = time.monotonic()
            self._held_for += self._released_at - self._held_since
        self._holds -= 1

    def was_held_within(self, seconds: float) -> bool:
        return self._holds > 0 or time.monotonic() - self._released_at < seconds
