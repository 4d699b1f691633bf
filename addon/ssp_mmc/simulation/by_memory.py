"""Schedulers that follow a memory model: ours, and fixed retention."""

from dataclasses import dataclass

import numpy as np

from ..memory.answer_times import Evidence, TimeSpread
from ..memory.arrays import Array, Numbers
from ..memory.model import MAX_INTERVAL, MemoryModel, State
from ..policy.matrix import PolicyMatrix
from .scheduler import ByState


@dataclass
class FixedRetention(ByState):
    """Anki's FSRS. At 90% it is the paper's `threshold`, and at 50% its `half-life`."""

    model: MemoryModel
    retention: float

    def interval(self, cards: Array, state: State) -> Array:
        return self.model.days_until(state, self.retention)


@dataclass
class SspMmc(ByState):
    """The one look-up behind the reviewer, rescheduling and every simulation."""

    matrix: PolicyMatrix
    price: float = 1.0
    spread: TimeSpread = TimeSpread()  # with no lasting part, all cards cost alike
    retire_at: float = np.inf  # stability

    def card_price(self, evidence: Evidence, priority: Numbers) -> Array:
        """A card that takes k times as long, or matters 1/k as much, is bought at price / k."""
        return self.price * priority / self.spread.expected_time_factor(evidence)

    def days(self, state: State, price: Numbers) -> Array:
        days = self.matrix.interval(state, price)
        _difficulty, stability = state
        return np.where(stability >= self.retire_at, MAX_INTERVAL, days)

    def interval(self, cards: Array, state: State) -> Array:
        slowness, answers = self.cards.evidence
        evidence = Evidence(slowness[cards], answers[cards])
        return self.days(state, self.card_price(evidence, self.cards.priority[cards]))
