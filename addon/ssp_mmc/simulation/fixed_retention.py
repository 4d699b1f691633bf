"""Anki's FSRS. At 90% it is the paper's `threshold`, and at 50% its `half-life`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..memory.arrays import Array
from ..memory.model import MemoryModel
from .scheduler import Answers, Cards, Scheduler


@dataclass
class FixedRetention(Scheduler):
    model: MemoryModel
    retention: float
    stretch: Sequence[float] = field(default=(1.0,), kw_only=True)  # of intervals, in each copy

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.model,)

    def start(self, cards: Cards) -> Array:
        self._stretch = np.take(self.stretch, cards.copy)
        return self._stretch * self.model.days_until(cards.states[self.model], self.retention)

    def answer(self, answers: Answers) -> Array:
        days = self.model.days_until(answers.after[self.model], self.retention)
        return self._stretch[answers.cards] * days
