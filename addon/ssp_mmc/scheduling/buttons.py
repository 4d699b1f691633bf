"""The intervals on the four answer buttons."""

from collections.abc import Sequence

import numpy as np

from ..memory.arrays import Array, clamp
from ..memory.model import AGAIN, EASY, GOOD, HARD
from ..simulation.limits import ORDERED_FROM
from .placement import DaysOff, DueWindows, choose_days, fuzz_window, shortest_fuzz


def button_days(
    ideal: Array,
    step_days: dict[int, int],
    *,
    limit: Array,
    last_interval: int,
    load: Array,
    week: Array,
    seconds: float,
    seed: int,
    sibling_days: Array,
    breaks: Sequence[DaysOff] = (),
) -> dict[int, int]:
    """Days by grade, rising with the grade.

    `ideal` and `limit` are the policy's, for each grade. A grade in `step_days` leads to a
    learning step that long, which stays Anki's.
    """
    least = max([1, *step_days.values()])
    limit = np.maximum(limit, least).astype(int)
    exact = clamp(ideal, least, limit).astype(int)
    shortest = np.maximum(shortest_fuzz(exact, last_interval=last_interval), least)
    earliest, latest = fuzz_window(exact, shortest, limit)
    hard, good, easy = (grade - 1 for grade in (HARD, GOOD, EASY))
    # Good leaves the others room inside their own windows.
    if HARD not in step_days and exact[hard] < exact[good]:
        earliest[good] = max(earliest[good], earliest[hard] + 1)
    if exact[good] < exact[easy]:
        latest[good] = min(latest[good], latest[easy] - 1)
    each = np.ones(len(ideal), int)
    windows = DueWindows(
        ideal=exact,
        earliest=earliest,
        latest=latest,
        seconds=seconds * each,
        week=np.outer(each, week),
        seed=seed * each,
    )
    for pause in breaks:
        windows = windows.outside(pause, least)
    days = choose_days(windows, load, np.outer(each, sibling_days))

    def open_day(day: int, step: int) -> int:
        while any(pause.cards[0] and pause.covers(np.array(day)) for pause in breaks):
            day += step
        return day

    # Good is the answer given most, so the others give way to it.
    gap = int(days[good] >= ORDERED_FROM)
    if HARD not in step_days and days[hard] > days[good] - gap:
        days[hard] = open_day(days[good] - gap, -1)
        if days[hard] < 1:  # a break starts tomorrow
            days[hard] = days[good]
            days[good] = open_day(days[good] + gap, 1)
    if GOOD not in step_days and days[easy] < days[good] + gap:
        days[easy] = open_day(max(min(days[good] + gap, limit.max()), days[good]), 1)
    days[0] = min(days[0], days[hard])
    return {grade: day for grade, day in enumerate(days.tolist(), AGAIN) if grade not in step_days}
