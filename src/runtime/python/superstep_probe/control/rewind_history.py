from collections.abc import Callable
from typing import NamedTuple

from ..protocol import Refusal
from ..record.run import Run
from ..seam.causes import Causes
from ..seam.channels import holds_one_value
from ..seam.steering import Bookmark, check_rewindable

# How many of a run's latest stops it can go back to. A large dict or text that changes in every step is kept anew for
# each, so there are fewer once they weigh too much, counted in entries of about 64 bytes.
MOST_STOPS = 2000
LEAST_STOPS = 20
MOST_WEIGHT = 1_000_000


class _Kept(NamedTuple):
    bookmark: Bookmark
    causes: Causes
    weight: int
    values: dict[str, Callable[[], object]]


class History:
    """The stops that a live run can be taken back to, by the step that was merged just before each."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._stops: dict[int, _Kept] = {}
        self._weight = 0

    def keep(self) -> None:
        run = self._run
        values = {
            name: held.memento() for name, held in run.state.values.items() if holds_one_value(run.loop.channels[name])
        }
        step = run.loop.step - 1
        weight = sum(run.state.values[name].weight for name in run.written if name in values)
        self._forget(step)
        self._stops[step] = _Kept(Bookmark(run.loop, values), run.causes, weight, values)
        self._weight += weight
        while len(self._stops) > (LEAST_STOPS if self._weight > MOST_WEIGHT else MOST_STOPS):
            self._forget(next(iter(self._stops)))

    def check(self, step: int) -> None:
        """Raises the reason if the run cannot go back."""
        check_rewindable(self._run.loop)
        if step not in self._stops:
            count = len(self._stops)
            raise Refusal(f"This run has no stop after superstep {step} to go back to. It keeps its last {count}.")

    def go_back_to(self, step: int) -> None:
        kept = self._stops[step]
        for later in [later for later in self._stops if later > step]:
            self._forget(later)
        self._run.causes = kept.causes
        kept.bookmark.restore(self._run.loop, {name: restore() for name, restore in kept.values.items()})

    def _forget(self, step: int) -> None:
        if kept := self._stops.pop(step, None):
            self._weight -= kept.weight
