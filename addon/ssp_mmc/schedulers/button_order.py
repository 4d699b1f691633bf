"""Keeps Hard shorter than Good, and Easy longer."""

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.model import EASY, Grades

GAP_SHARE = 0.1  # Before fuzz, the buttons are at least this share of Good apart.
ORDERED_FROM = 3  # Below this many days, Hard has no room to be shorter than Good.


def in_order(days: Numbers, *, grade: Grades, good: Numbers, gap_share: float) -> Array:
    """Moves a Hard or an Easy interval away from Good, which is the answer given most often."""
    gap = np.maximum(np.rint(gap_share * good), 1) * (good >= ORDERED_FROM)
    return np.where(grade == EASY, np.maximum(days, good + gap), np.minimum(days, good - gap))
