"""A preset's learning and relearning steps. Needs no numpy."""

from typing import NamedTuple

DAY_MINUTES = 1440


class StepOptions(NamedTuple):
    """In minutes, as in the deck options."""

    learning: tuple[float, ...] = (1.0, 10.0)
    relearning: tuple[float, ...] = (10.0,)

    def fewer(self) -> "StepOptions":
        """Without the steps that follow a correct answer. A miss comes back as soon as before.

        Steps of a day or more are reviews, so a list that has one stays as it is.
        """
        learning, relearning = (
            steps if max(steps, default=0) >= DAY_MINUTES else steps[:1] for steps in self
        )
        return StepOptions(learning, relearning)

    def shortened(self, former: "StepOptions") -> "StepOptions":
        """Each list that is still as in `former` gets fewer steps."""
        return self._swapped(old=former, new=former.fewer())

    def restored(self, former: "StepOptions") -> "StepOptions":
        """Each list that is still as we shortened it goes back. One that was edited stays."""
        return self._swapped(old=former.fewer(), new=former)

    def _swapped(self, *, old: "StepOptions", new: "StepOptions") -> "StepOptions":
        lists = zip(self, old, new, strict=True)
        return StepOptions(*(after if own == before else own for own, before, after in lists))

    @staticmethod
    def from_json(stored: list[list[float]]) -> "StepOptions":
        learning, relearning = (tuple(map(float, steps)) for steps in stored)
        return StepOptions(learning, relearning)
