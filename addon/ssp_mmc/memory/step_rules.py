"""Defines a rule for when a card in its steps comes back, and gives the rule of Anki's FSRS."""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, Protocol

import numpy as np

from .grades import AGAIN, EASY
from .model import SolvableModel, State

_LONGEST_FSRS_STEP = 0.5  # In days.
_TYPICAL_LAPSES = 15


class StepRule(Protocol):
    @property
    def start(self) -> Any:
        """Returns the card's position before the answer that starts the steps."""

    def after(self, position: Any, grade: int) -> tuple[Any, float]:
        """Returns the next position, and the wait in days. That is infinite if the steps end."""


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
