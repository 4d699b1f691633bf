"""Compares the measured time of a trial's two halves."""

from math import sqrt

import numpy as np

from ..memory.arrays import Array
from ..settings import TRIAL_DAYS
from .effect import Shares
from .trial_costs import ANKIS, OURS

# The interval reaches this many standard errors to each side on the last day, and more on earlier
# days. That is the boundary of O'Brien and Fleming for 90 looks, so the intervals of all days hold
# together in 95% of trials.
LAST_DAYS_REACH = 2.18
_LEAST_NOTES = 30  # In each half.


def measured_saving(seconds: Array, expected: Array, is_ours: Array, *, days: int) -> Shares | None:
    """Returns the share of Anki's time that we saved, or None if too few notes have been studied.

    `seconds` and `is_ours` have an entry for each note. `expected` has such a row for each half,
    with what every note would be expected to take there. Each half's time is scaled up to all the
    notes by those expectations, so that it does not matter which half drew the costlier notes.
    """
    totals = {}
    variance = 0.0
    for half, is_member in ((OURS, is_ours), (ANKIS, ~is_ours)):
        own = seconds[is_member]
        own_expected = expected[half, is_member]
        if np.count_nonzero(own) < _LEAST_NOTES or not own_expected.any():
            return None
        ratio = own.sum() / own_expected.sum()
        totals[half] = ratio * expected[half].sum()
        variance += np.square(own - ratio * own_expected).sum() / own.sum() ** 2

    reach = LAST_DAYS_REACH * sqrt(variance * TRIAL_DAYS / days)
    ratio = totals[OURS] / totals[ANKIS]
    return Shares(*(float(1 - ratio * np.exp(side)) for side in (0, reach, -reach)))
