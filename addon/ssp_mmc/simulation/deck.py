"""The cards that a simulation starts from."""

from dataclasses import dataclass, replace

import numpy as np

from ..memory.arrays import Array, select
from ..memory.model import State
from ..memory.pace import Evidence


@dataclass(frozen=True, eq=False)
class Deck:
    """The arrays describe cards that are already in study; new cards are only counted."""

    difficulty: Array
    stability: Array
    elapsed: Array  # days since the last answer
    interval: Array  # the one that Anki's SM-2 gave, or would have given, at that answer
    ease: Array
    slowness: Array  # with `answers`, the evidence of the card's pace
    answers: Array
    weight: Array  # how much the card matters
    new_cards: int = 0
    new_per_day: float = 0.0
    scale: float = 1.0  # real cards for each simulated one

    @staticmethod
    def of_new(cards: int, per_day: float) -> "Deck":
        none = np.zeros(0)
        return Deck(none, none, none, none, none, none, none, none, cards, per_day)

    @property
    def state(self) -> State:
        return State(self.difficulty, self.stability)

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.slowness, self.answers)

    @property
    def studied(self) -> int:
        return len(self.stability)

    @property
    def size(self) -> int:
        return self.studied + self.new_cards

    def resampled(self, size: int) -> "Deck":
        """A deck of this size that stands for the same cards, evenly over their stabilities."""
        if not self.size:
            return self
        ratio = size / self.size
        studied = round(self.studied * ratio)
        places = ((np.arange(studied) + 0.5) * self.studied / max(studied, 1)).astype(int)
        return replace(
            select(self, np.argsort(self.stability, kind="stable")[places]),
            new_cards=size - studied,
            new_per_day=self.new_per_day * ratio,
            scale=self.scale / ratio,
        )

    def with_new(self, per_day: float, days: int) -> "Deck":
        """With this many real new cards a day, for so many days."""
        rate = per_day / self.scale
        return replace(self, new_cards=round(rate * days), new_per_day=rate)
