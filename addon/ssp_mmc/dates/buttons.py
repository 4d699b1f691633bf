"""Chooses the intervals on the four answer buttons."""

from collections.abc import Sequence

import numpy as np

from ..memory.arrays import Array, clamp
from ..memory.grades import AGAIN, EASY, GOOD, HARD
from ..schedulers.button_order import in_order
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
    """Returns the interval in days for each grade. A better grade never gets a shorter one.

    `ideal` and `limit` come from the policy, and have an entry for each grade. A grade in
    `step_days` leads to a learning step of that length. Anki keeps scheduling such a grade, so the
    result leaves it out.
    """
    least = max([1, *step_days.values()])
    limit = np.maximum(limit, least).astype(int)
    exact = clamp(ideal, least, limit).astype(int)
    shortest = np.maximum(shortest_fuzz(exact, last_interval=last_interval), least)
    earliest, latest = fuzz_window(exact, shortest, limit)
    hard, good, easy = (grade - 1 for grade in (HARD, GOOD, EASY))
    # Good's window is narrowed, so that Hard and Easy can stay in order inside their own windows.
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

    def beside_good(grade: int, day: int, good_day: int) -> int:
        return int(in_order(day, grade=grade, good=good_day, gap_share=0))

    # Fuzz may have put the buttons out of order. After fuzz, a gap of one day is enough.
    ordered = beside_good(HARD, days[hard], days[good])
    if HARD not in step_days and ordered != days[hard]:
        days[hard] = open_day(ordered, -1)
        if days[hard] < 1:  # A break starts tomorrow, so Good has to move after all.
            days[hard] = days[good]
            days[good] = open_day(beside_good(EASY, days[good], days[good]), 1)
    ordered = beside_good(EASY, days[easy], days[good])
    if GOOD not in step_days and ordered != days[easy]:
        days[easy] = open_day(max(min(ordered, limit.max()), days[good]), 1)
    days[0] = min(days[0], days[hard])
    return {grade: day for grade, day in enumerate(days.tolist(), AGAIN) if grade not in step_days}
