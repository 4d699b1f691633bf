"""Finds from the log how the user studied on each past day, and what ended that day's study."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from ..cards.past import IntervalsBefore
from ..cards.routine import AnkisLimits
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array, Numbers
from ..memory.grades import AGAIN
from ..simulation.world import DailyLimits

# A day counts as finished if this few due cards were left, as a number plus a share of the day's
# reviews. Buried siblings are left over, for example.
_FEW_LEFT = 3
_FEW_LEFT_SHARE = 0.15
_RARE_SHARE = 0.1
# A review is overdue if it is late by this many days, and by this share of its interval.
_OVERDUE_DAYS = 3
_OVERDUE_SHARE = 0.25


@dataclass(frozen=True, kw_only=True)
class RealDays:
    """Covers the days from that of `start_ms` until yesterday, which it numbers from 0."""

    group: PresetCards
    start_ms: int
    intervals: IntervalsBefore
    ankis_limits: AnkisLimits

    @cached_property
    def days(self) -> int:
        return -int(self.group.clock.day_of(np.array([self.start_ms]))[0])

    @cached_property
    def minutes(self) -> Array:
        """Returns each day's minutes, without early reviews such as those for an exam."""
        return self._daily(self.group.seconds[self._rows] * ~self._is_early) / 60

    @cached_property
    def reviews(self) -> Array:
        return self._daily(self._is_review & ~self._is_early)

    @cached_property
    def new_cards(self) -> Array:
        return self._daily(self.group.histories.is_first_sight[self._rows])

    @property
    def cards_studied(self) -> int:
        return len(np.unique(self.group.histories.card[self._rows]))

    @cached_property
    def is_in_use(self) -> Array:
        """Marks the cards whose deck was studied. Anki would not have shown the others either."""
        decks = self.group.cards.deck
        return np.isin(decks, decks[self.group.histories.card[self._rows]])

    @cached_property
    def ran_out_of_time(self) -> Array:
        """Marks the days on which the user stopped while Anki still had due cards to show."""
        is_finished = self._left_over <= _FEW_LEFT + _FEW_LEFT_SHARE * self.reviews
        was_stopped = self.ankis_limits.has_ended_the_day(self.reviews, self.new_cards)
        return (self.minutes > 0) & ~is_finished & ~was_stopped

    @property
    def share_out_of_time(self) -> float:
        """Returns the share of the days of study on which the user ran out of time."""
        return float(self.ran_out_of_time[self.minutes > 0].mean())

    @property
    def limits(self) -> DailyLimits:
        """Returns the limits within which the same person would have studied under any scheduler.

        On a day that they finished, they take as long as the cards need. But someone who often
        runs out of time stops no later than on their longest such day.
        """
        is_study_day = self.minutes > 0
        rare = _RARE_SHARE * is_study_day.sum()
        stops = self.minutes[self.ran_out_of_time]
        longest = np.maximum(self.minutes, stops.max() if len(stops) > rare else inf)
        minutes = np.where(self.ran_out_of_time | ~is_study_day, self.minutes, longest)

        # Sessions and custom study get round Anki's limit.
        limit = self.ankis_limits.reviews
        is_exceeded = (self.reviews > limit) & self.ran_out_of_time
        return DailyLimits(
            minutes_by_day=tuple(minutes.tolist()),
            new_first=True,
            new_by_day=tuple(self.new_cards.tolist()),
            reviews=inf if is_exceeded.sum() > rare else limit,
            new_ignore_review_limit=self.ankis_limits.new_ignore_review_limit,
        )

    def passes(self, *, overdue: bool) -> tuple[int, int]:
        """Returns how many reviews were overdue or were not, and how many of those were passed."""
        is_overdue = self._days_late >= np.maximum(_OVERDUE_DAYS, _OVERDUE_SHARE * self._interval)
        rows = self._rows[self._is_review & (is_overdue == overdue)]
        return len(rows), int((self.group.histories.grade[rows] > AGAIN).sum())

    @cached_property
    def _rows(self) -> Array:
        return np.flatnonzero(self.group.histories.time_ms >= self.start_ms)

    @cached_property
    def _day(self) -> Array:
        return self.group.clock.day_of(self.group.histories.time_ms[self._rows]) + self.days

    @property
    def _is_review(self) -> Array:
        return self.group.histories.is_review[self._rows]

    @cached_property
    def _interval(self) -> Array:
        return self.intervals.at(self.group.histories.time_ms[self._rows])

    @cached_property
    def _days_late(self) -> Array:
        return self.group.histories.elapsed[self._rows] - self._interval

    @property
    def _is_early(self) -> Array:
        # A change of time zone can make a review seem one day early.
        return self._is_review & (self._days_late < -1)

    @property
    def _left_over(self) -> Array:
        """Counts the cards that were still due at the end of each day."""
        cards = self.group.cards
        was_late = self._is_review & (self._days_late > 0)
        due_now = (
            cards.due[cards.is_scheduled & self.is_in_use] - self.group.clock.today + self.days
        )
        fell_due = np.append((self._day - self._days_late)[was_late], due_now)
        changes = self._by_day(fell_due, 1) - self._by_day(self._day[was_late], 1)
        return np.cumsum(changes)

    def _daily(self, amounts: Array) -> Array:
        return self._by_day(self._day, amounts)

    def _by_day(self, day: Array, amounts: Numbers) -> Array:
        weights = np.broadcast_to(amounts, day.shape)
        return np.bincount(np.clip(day, 0, self.days), weights, self.days + 1)[: self.days]
