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


# The cards on which we depart most from Anki, and which the self-check may come to doubt.
HARD_CARDS, SLOW_CARDS, FEWER_STEPS = "hard", "slow", "steps"
SLOW_FROM = 1.25  # times the usual time


@dataclass(frozen=True, kw_only=True)
class IntervalLimits:
    fsrs: MemoryModel  # as Anki has it
    retention: float
    doubts: tuple[str, ...] = ()

    def fsrs_days(self, states: States) -> Array:
        return self.fsrs.days_until(states[self.fsrs], self.retention)

    def by_fsrs(self, states: States) -> Array:
        return _TIMES_FSRS * np.maximum(np.rint(self.fsrs_days(states)), 1)

    def by_doubts(self, states: States, time_factor: Array) -> Array:
        """Cards of a kind that is in doubt wait no longer than under FSRS."""
        is_slow = time_factor >= SLOW_FROM
        is_doubted = np.where(is_slow, SLOW_CARDS in self.doubts, HARD_CARDS in self.doubts)
        return np.where(is_doubted, self.fsrs_days(states), np.inf)

    @staticmethod
    def by_evidence(longest_recalled: Numbers, grade: Array) -> Array:
        """It is the same for every grade, so the others leave room for Easy."""
        days = np.maximum(_TIMES_LONGEST_RECALLED * longest_recalled, _ALWAYS_ALLOWED)
        return np.where(grade == EASY, days, np.floor(days / (1 + _GRADE_GAP)))


def in_order(days: Array, *, good: Array, grade: Array) -> Array:
    """Good is the answer given most, so the others give way to it."""
    gap = np.maximum(np.rint(_GRADE_GAP * good), 1) * (good >= ORDERED_FROM)
    return np.where(grade == EASY, np.maximum(days, good + gap), np.minimum(days, good - gap))
