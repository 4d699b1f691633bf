"""The intervals on the four answer buttons."""

import numpy as np

from ..memory.arrays import Array, clamp
from ..memory.model import AGAIN, EASY, GOOD, HARD
from .placement import DueWindows, choose_days, fuzz_window


def button_days(
    ideal: Array,
    step_days: dict[int, int],
    *,
    max_interval: int,
    load: Array,
    week: Array,
    seconds: float,
    seed: int,
    sibling_days: Array,
    fixed: Array,
) -> dict[int, int]:
    """Days by grade, rising with the grade.

    `ideal` has the policy's interval for each grade. A grade in `step_days` leads to a learning
    step that long, which stays Anki's. Grades marked in `fixed` get no fuzz.
    """
    least = max([1, *step_days.values()])
    earliest, latest = fuzz_window(ideal, least, max_interval)
    exact = clamp(ideal, least, max_interval).astype(int)
    earliest = np.where(fixed, exact, earliest)
    latest = np.where(fixed, exact, latest)
    each = np.ones(len(ideal), int)
    windows = DueWindows(ideal, earliest, latest, seconds * each, np.outer(each, week), seed * each)
    days = dict(enumerate(choose_days(windows, load, np.outer(each, sibling_days)).tolist(), AGAIN))
    # Good is the answer given most, so the others give way to it.
    days[EASY] = max(days[EASY], days[GOOD]) if GOOD not in step_days else days[EASY]
    days[HARD] = min(days[HARD], days[GOOD])
    days[AGAIN] = min(days[AGAIN], days[HARD])
    return {grade: day for grade, day in days.items() if grade not in step_days}
