"""Holds a preset's learning and relearning steps. This module does not need numpy."""

from typing import NamedTuple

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
