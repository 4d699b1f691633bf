"""Checks whether a log's grades show forgetting at all.

Nearly everyone forgets at least a few reviews in a hundred. If a log shows next to no lapses, its
owner probably presses another button, and a model fitted to it would believe in a perfect memory.
"""

from enum import StrEnum

import numpy as np

from .arrays import Array
from .grades import AGAIN, HARD
from .history import Histories

_LEAST_LAPSE_SHARE = 0.01
_LEAST_HARD_SHARE = 0.02
# The habit may be new, so the latest reviews are checked by themselves too. Few lapses are natural
# once all cards are old, so there they count only beside many answers of Hard.
_RECENT_REVIEWS = 2000
_LEAST_RECENT_HARD_SHARE = 0.1


class GradeDoubt(StrEnum):
    """The values are stored with a policy, and are part of the command line's JSON."""

    HARD_FOR_AGAIN = "hard_for_again"
    NEVER_AGAIN = "never_again"


def check_grades(histories: Histories) -> GradeDoubt | None:
    rows = np.flatnonzero(histories.is_review)
    grades = histories.grade[rows[np.argsort(histories.time_ms[rows])]]
    if _has_no_lapses(grades):
        uses_hard = (grades == HARD).mean() >= _LEAST_HARD_SHARE
        return GradeDoubt.HARD_FOR_AGAIN if uses_hard else GradeDoubt.NEVER_AGAIN
    recent = grades[-_RECENT_REVIEWS:]
    if _has_no_lapses(recent) and (recent == HARD).mean() >= _LEAST_RECENT_HARD_SHARE:
        return GradeDoubt.HARD_FOR_AGAIN
    return None


def _has_no_lapses(grades: Array) -> bool:
    # The added lapse keeps a short log from being doubted by chance.
    return bool((grades == AGAIN).sum() + 1 <= _LEAST_LAPSE_SHARE * len(grades))
