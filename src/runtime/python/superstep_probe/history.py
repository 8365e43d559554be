from collections.abc import Callable
from typing import NamedTuple

from .protocol import Refusal
from .run import Run
from .seam.causes import Causes
from .seam.channels import holds_one_value
from .seam.steering import Bookmark, check_rewindable

KEPT_STOPS = 2000


class _Kept(NamedTuple):
    bookmark: Bookmark
    causes: Causes
    values: dict[str, Callable[[], object]]


class History:
    """The stops that a live run can be taken back to, by the step that was merged just before each."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._stops: dict[int, _Kept] = {}

    def keep(self) -> None:
        run = self._run
        values = {
            name: held.memento() for name, held in run.state.values.items() if holds_one_value(run.loop.channels[name])
        }
        step = run.loop.step - 1
        self._stops[step] = _Kept(Bookmark(run.loop, values), run.causes, values)
        self._stops.pop(step - KEPT_STOPS, None)

    def check(self, step: int) -> None:
        """Raises the reason if the run cannot go back."""
        check_rewindable(self._run.loop)
        if step not in self._stops:
            raise Refusal(f"This run has no stop after superstep {step} to go back to. It keeps its last {KEPT_STOPS}.")

    def go_back_to(self, step: int) -> None:
        kept = self._stops[step]
        self._stops = {earlier: stop for earlier, stop in self._stops.items() if earlier <= step}
        self._run.causes = kept.causes
        kept.bookmark.restore(self._run.loop, {name: restore() for name, restore in kept.values.items()})
