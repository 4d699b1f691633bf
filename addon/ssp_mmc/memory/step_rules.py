"""Reproduces Anki's rules for when a card in its learning or relearning steps comes back."""

from dataclasses import dataclass
from math import floor, inf
from typing import Any, NamedTuple, Protocol

import numpy as np

from .model import AGAIN, EASY, GOOD, HARD, SolvableModel, State
from .step_options import DAY_MINUTES

_LONGEST_FSRS_STEP = 0.5  # In days.
_TYPICAL_LAPSES = 15


class StepRule(Protocol):
    @property
    def start(self) -> Any:
        """Returns the card's position before the answer that starts the steps."""

    def after(self, position: Any, grade: int) -> tuple[Any, float]:
        """Returns the next position, and the wait in days. That is infinite if the steps end."""


@dataclass(frozen=True)
class ListedSteps:
    """Follows a list of steps from the deck options. A position is an index into that list."""

    minutes: tuple[float, ...]
    start: int = 0

    def after(self, position: int, grade: int) -> tuple[int, float]:
        ended = len(self.minutes)
        place = {AGAIN: 0, HARD: position, GOOD: position + 1, EASY: ended}[grade]
        if place >= ended:
            return ended, inf
        days = self.minutes[place] / DAY_MINUTES
        if grade == HARD and place == 0:
            days = self._hard_on_first_step()
        return place, days

    def until_another_day(self, position: int, grade: int) -> tuple[int, float]:
        """Does the same as `after`, and then answers Good until the card leaves the day."""
        place, days = self.after(position, grade)
        while days < 1:
            place, days = self.after(place, GOOD)
        return place, days

    def _hard_on_first_step(self) -> float:
        first, *later = (step / DAY_MINUTES for step in self.minutes)
        days = (first + later[0]) / 2 if later else min(1.5 * first, first + 1)
        return floor(days + 0.5) if days > 1 else days


@dataclass(frozen=True, eq=False)
class FsrsSteps:
    """With an empty list of steps, FSRS brings a card back today if its interval is very short."""

    model: SolvableModel
    retention: float
    after_lapse: State | None = None  # This is the card's state after its lapse, if it is not new.
    start = None  # Any later position is the card's memory state.

    def after(self, position: State | None, grade: int) -> tuple[State, float]:
        if position is None:
            state = self.after_lapse or self.model.first_state(grade)
        else:
            state = self.model.after_step(position, grade)
        days = float(self.model.days_until(state, self.retention))
        return state, days if grade != EASY and days < _LONGEST_FSRS_STEP else inf


class FsrsRules(NamedTuple):
    learning: FsrsSteps
    relearning: tuple[FsrsSteps, ...]  # There is one rule for each of some typical lapses.

    @staticmethod
    def of(model: SolvableModel, retention: float, after_lapses: State) -> "FsrsRules":
        """`after_lapses` holds the states just after some of the user's lapses."""
        order = np.argsort(model.stability(after_lapses))
        places = (np.arange(_TYPICAL_LAPSES) + 0.5) * len(order) / _TYPICAL_LAPSES
        typical = [after_lapses.at(int(order[int(place)])) for place in places if order.size]
        typical = typical or [model.first_state(AGAIN)]
        relearning = (FsrsSteps(model, retention, state) for state in typical)
        return FsrsRules(FsrsSteps(model, retention), tuple(relearning))
