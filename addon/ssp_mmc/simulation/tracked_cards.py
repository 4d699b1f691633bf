"""Follows cards through answers that somebody else's simulator supplies."""

import numpy as np
from numpy.typing import ArrayLike

from ..memory.answer_times import AnswerTimes, Evidence, is_timed
from ..memory.arrays import Array, clamp
from ..memory.model import AGAIN, GOOD, GRADES, MemoryModel
from ..memory.replay import state_after
from .anki_sm2 import Sm2Options, next_ease
from .scheduler import States, states_at
from .ssp_mmc import Answered, SspMmc


class TrackedCards:
    """They start as never seen."""

    def __init__(self, scheduler: SspMmc, times: AnswerTimes, count: int) -> None:
        self._scheduler = scheduler
        self._times = times
        self._before = {model: model.first_state(GRADES).blank(count) for model in scheduler.models}
        self._after = {model: model.first_state(GRADES).blank(count) for model in scheduler.models}
        self._days = np.zeros(count)
        self._grade = np.zeros(count, int)
        self._longest_recalled = np.zeros(count)
        self._earlier_times = Evidence(np.zeros(count), np.zeros(count))
        self._last_time = Evidence(np.zeros(count), np.zeros(count))

    def answer(
        self, rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
    ) -> None:
        """`days` since the previous answer: 0 at first sight, and a fraction within a day."""
        rows, days, grade, seconds = _checked(rows, days, grade, seconds)
        opens_a_day = (self._grade[rows] == 0) | (days >= 1)
        self._days[rows] = days
        self._grade[rows] = grade
        for model, state in self._after.items():
            self._before[model].put(rows, state.at(rows))
        for model, state in self._states_after(rows, grade).items():
            self._after[model].put(rows, state)
        recalled = days * (grade > AGAIN)
        self._longest_recalled[rows] = np.maximum(self._longest_recalled[rows], np.floor(recalled))
        counts = opens_a_day & is_timed(1000 * seconds)
        slowness = self._times.slowness_of(seconds=seconds, grade=grade, is_review=days >= 1)
        news = np.where(counts, slowness, 0), counts
        for earlier, last, new in zip(self._earlier_times, self._last_time, news, strict=True):
            earlier[rows] += last[rows]
            last[rows] = new

    def intervals(self, rows: ArrayLike) -> Array:
        """Whole days from each card's last answer to its next review, before fuzz."""
        cards = np.atleast_1d(rows).astype(np.intp)
        if not self._grade[cards].all():
            raise ValueError("A card has no interval before its first answer.")
        answered = Answered(
            grade=self._grade[cards],
            states=states_at(self._after, cards),
            if_good=lambda places: self._states_after(cards[places], np.full(len(places), GOOD)),
            evidence=self._earlier_times.at(cards),
            priority=np.ones(len(cards)),
            longest_recalled=self._longest_recalled[cards],
        )
        return self._scheduler.days(answered)

    def _states_after(self, rows: Array, grade: Array) -> States:
        return {
            model: state_after(model, before.at(rows), days=self._days[rows], grade=grade)
            for model, before in self._before.items()
        }


class TrackedBySm2:
    """The same for Anki's SM-2, where the vote keeps its intervals."""

    def __init__(self, options: Sm2Options, count: int) -> None:
        self._options = options
        self._ease = np.full(count, options.starting_ease)
        self._intervals = np.zeros(count)
        self._is_learning = np.ones(count, bool)

    def answer(
        self, rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
    ) -> None:
        rows, days, grade, _seconds = _checked(rows, days, grade, seconds)
        self._is_learning[rows] &= days < 1
        is_learning = self._is_learning[rows]
        self._intervals[rows[is_learning]] = self._options.first_interval(grade[is_learning])
        rows, days, grade = (column[days >= 1] for column in (rows, days, grade))
        self._intervals[rows] = self._options.next_interval(
            planned=self._intervals[rows], waited=days, ease=self._ease[rows], grade=grade
        )
        self._ease[rows] = next_ease(self._ease[rows], grade)

    def intervals(self, rows: ArrayLike) -> Array:
        return self._intervals[np.atleast_1d(rows).astype(np.intp)]


def _checked(
    rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
) -> tuple[Array, Array, Array, Array]:
    rows, days, grade, seconds = np.broadcast_arrays(np.atleast_1d(rows), days, grade, seconds)
    if not (np.isin(grade, GRADES).all() and (days >= 0).all() and np.isfinite(days).all()):
        raise ValueError("Grades must be 1 to 4, and days finite and not negative.")
    return rows.astype(np.intp), days, grade.astype(int), seconds


class TrackedByFsrs:
    """The same for Anki's FSRS."""

    def __init__(
        self, model: MemoryModel, count: int, *, retention: float, max_interval: int
    ) -> None:
        self._model = model
        self._retention = retention
        self._max_interval = max_interval
        self._state = model.first_state(GRADES).blank(count)

    def answer(
        self, rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
    ) -> None:
        rows, days, grade, _seconds = _checked(rows, days, grade, seconds)
        self._state.put(
            rows, state_after(self._model, self._state.at(rows), days=days, grade=grade)
        )

    def intervals(self, rows: ArrayLike) -> Array:
        state = self._state.at(np.atleast_1d(rows).astype(np.intp))
        return clamp(np.rint(self._model.days_until(state, self._retention)), 1, self._max_interval)
