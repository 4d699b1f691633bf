"""Holds a preset's learning and relearning steps, and follows them as Anki does.

This module does not need numpy.
"""

from dataclasses import dataclass
from math import floor, inf
from typing import NamedTuple

from .grades import AGAIN, EASY, GOOD, HARD

DAY_MINUTES = 1440


class StepOptions(NamedTuple):
    """The steps are in minutes, as in the deck options."""

    learning: tuple[float, ...] = (1.0, 10.0)
    relearning: tuple[float, ...] = (10.0,)

    @property
    def has_long_steps(self) -> bool:
        return max((*self.learning, *self.relearning), default=0) >= DAY_MINUTES

    def fewer(self) -> "StepOptions":
        """Returns the options with only the first step of each list.

        This drops the steps that follow a correct answer, while a missed card comes back as soon as
        it did before. A step of a day or more is really a review, so a list that has one is left
        unchanged.
        """
        learning, relearning = (
            steps if max(steps, default=0) >= DAY_MINUTES else steps[:1] for steps in self
        )
        return StepOptions(learning, relearning)

    def shortened(self, former: "StepOptions") -> "StepOptions":
        """Applies `fewer` to each list of steps that is still the same as in `former`."""
        return self._swapped(old=former, new=former.fewer())

    def restored(self, former: "StepOptions") -> "StepOptions":
        """Puts back the `former` steps that we shortened, except in a list edited since then."""
        return self._swapped(old=former.fewer(), new=former)

    def _swapped(self, *, old: "StepOptions", new: "StepOptions") -> "StepOptions":
        lists = zip(self, old, new, strict=True)
        return StepOptions(*(after if own == before else own for own, before, after in lists))

    @staticmethod
    def from_json(stored: list[list[float]]) -> "StepOptions":
        learning, relearning = (tuple(map(float, steps)) for steps in stored)
        return StepOptions(learning, relearning)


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
