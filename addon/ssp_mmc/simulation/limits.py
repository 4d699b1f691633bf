"""Keeps intervals near the evidence, and the passing grades in order."""

from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.model import EASY, MemoryModel
from .scheduler import States

_TIMES_FSRS = 3
_TIMES_LONGEST_RECALLED = 5
_ALWAYS_ALLOWED = 60  # days, however short the longest gap recalled
_GRADE_GAP = 0.1  # of Good
ORDERED_FROM = 3  # days; below this, Hard has no room to be shorter than Good


@dataclass(frozen=True, kw_only=True)
class IntervalLimits:
    fsrs: MemoryModel  # as Anki has it
    retention: float

    def by_fsrs(self, states: States) -> Array:
        days = self.fsrs.days_until(states[self.fsrs], self.retention)
        return _TIMES_FSRS * np.maximum(np.rint(days), 1)

    @staticmethod
    def by_evidence(longest_recalled: Numbers, grade: Array) -> Array:
        """It is the same for every grade, so the others leave room for Easy."""
        days = np.maximum(_TIMES_LONGEST_RECALLED * longest_recalled, _ALWAYS_ALLOWED)
        return np.where(grade == EASY, days, np.floor(days / (1 + _GRADE_GAP)))


def in_order(days: Array, *, good: Array, grade: Array) -> Array:
    """Good is the answer given most, so the others give way to it."""
    gap = np.maximum(np.rint(_GRADE_GAP * good), 1) * (good >= ORDERED_FROM)
    return np.where(grade == EASY, np.maximum(days, good + gap), np.minimum(days, good - gap))
