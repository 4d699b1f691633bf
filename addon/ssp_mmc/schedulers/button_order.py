"""Keeps the interval of Hard shorter than that of Good, and the interval of Easy longer."""

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.grades import EASY
from ..memory.model import Grades

# Before fuzz, Hard and Easy differ from Good by at least this share of Good's interval.
GAP_SHARE = 0.1
# If Good is under this many days, no gap is required, as Hard has no room to be shorter.
ORDERED_FROM = 3


def in_order(days: Numbers, *, grade: Grades, good: Numbers, gap_share: float) -> Array:
    """Moves a Hard or an Easy interval far enough away from Good's.

    Good's interval is the one that stays put, because Good is the answer given most often.
    """
    gap = np.maximum(np.rint(gap_share * good), 1) * (good >= ORDERED_FROM)
    return np.where(grade == EASY, np.maximum(days, good + gap), np.minimum(days, good - gap))
