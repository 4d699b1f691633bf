"""Tracks cards through answers supplied by an outside simulator, and gives their intervals."""

import numpy as np
from numpy.typing import ArrayLike

from ..memory.answer_times import AnswerTimes, Evidence, Tally
from ..memory.arrays import Array
from ..memory.grades import AGAIN, EASY, GOOD, HARD
from ..memory.model import GRADES
from ..memory.replay import state_after
from .card_facts import CardFacts, LastAnswer, States, states_at
from .scheduler import Scheduler
from .urgency import Urgency


class TrackedCards:
    """Every card starts as a new card that has never been seen."""

    def __init__(
        self,
        scheduler: Scheduler,
        urgency: Urgency,
        times: AnswerTimes,
        count: int,
        *,
        hard_is_lapse: bool = False,
    ) -> None:
        self._hard_is_lapse = hard_is_lapse
        self._urgency = urgency
        self._scheduler = scheduler
        self._times = times
        blank = {
            model: model.first_state(GRADES).blank(count)
            for model in (*scheduler.models, *urgency.models)
        }
        self._cards = CardFacts.of_new(count, blank)
        self._intervals = np.zeros(count)
        self._tally = Tally(*np.zeros((len(Tally._fields), count)))

    def answer(
        self, rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
    ) -> None:
        """Records one answer for each of the cards in `rows`.

        `days` is the time since the previous answer. It is 0 at first sight, and under 1 on the
        same day.
        """
        rows, days, grade, seconds = _checked(rows, days, grade, seconds)
        grade = np.where((grade == HARD) & self._hard_is_lapse, AGAIN, grade)
        self._time_answers(rows, days, grade, seconds)
        before = states_at(self._cards.states, rows)

        def states_after(subset: Array | slice, grade: Array) -> States:
            return {
                model: state_after(model, state.at(subset), days=days[subset], grade=grade)
                for model, state in before.items()
            }

        answer = LastAnswer(
            grade=grade,
            days=days,
            button=grade,
            states_if_good=lambda subset: states_after(subset, np.full(len(subset), GOOD)),
        )
        answered = self._cards.record_answers(rows, answer, states_after(slice(None), grade))
        intervals = self._scheduler.intervals(answered)
        self._scheduler.remember(self._cards, answered, intervals)
        self._intervals[rows] = intervals

    def intervals(self, rows: ArrayLike) -> Array:
        """Returns the whole days from each card's last answer to its next review, before fuzz."""
        intervals = self._intervals[np.atleast_1d(rows).astype(np.intp)]
        if not intervals.all():
            raise ValueError("A card has no interval before its first answer.")
        return intervals

    def urgency(self, rows: ArrayLike, days: ArrayLike) -> Array:
        """Returns the order of a catch-up session, `days` after each card's last answer.

        The card with the highest value goes first.
        """
        rows, days = np.broadcast_arrays(np.atleast_1d(rows).astype(np.intp), days)
        if not (np.isfinite(days).all() and (days >= 0).all()):
            raise ValueError("Days must be finite and not negative.")
        cards = self._cards.at(rows).with_evidence(self._evidence(rows))
        return self._urgency.of(cards, elapsed=days, interval=self.intervals(rows))

    def _evidence(self, rows: Array) -> Evidence:
        return self._times.weighed(Tally(*(part[rows] for part in self._tally)))

    def _time_answers(self, rows: Array, days: Array, grade: Array, seconds: Array) -> None:
        # The time of an answer counts only from the next answer on, as in the reviewer.
        self._cards.slowness[rows], self._cards.timed_answers[rows] = self._evidence(rows)

        taken_ms = np.rint(1000 * seconds)
        opens_a_day = (self._intervals[rows] == 0) | (days >= 1)
        counts = opens_a_day & self._times.logged.is_timed(taken_ms)
        # The seconds are those that the answer took, so they also stand in for the gap.
        latest = self._times.tally_of(taken_ms, taken_ms, grade - 1 + EASY * (days >= 1))
        for total, new in zip(self._tally, latest, strict=True):
            total[rows] += np.where(counts, new, 0)


def _checked(
    rows: ArrayLike, days: ArrayLike, grade: ArrayLike, seconds: ArrayLike
) -> tuple[Array, Array, Array, Array]:
    rows, days, grade, seconds = np.broadcast_arrays(np.atleast_1d(rows), days, grade, seconds)
    if not (np.isin(grade, GRADES).all() and (days >= 0).all() and np.isfinite(days).all()):
        raise ValueError("Grades must be 1 to 4, and days finite and not negative.")
    return rows.astype(np.intp), days, grade.astype(int), seconds
