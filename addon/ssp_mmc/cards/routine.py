"""Finds the days on which the user studies some cards, and how much they do on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from ..memory.answer_times import AnswerTimes
from ..memory.arrays import Array
from ..memory.history import Histories
from ..simulation.world import DailyLimits
from .decks import DeckTree

_WEEKS = 13  # The routine is taken from this many recent weeks.
_LONG_BREAK_WEEKS = 4  # A break of this many weeks is taken to be an exception, and is left out.
_SHORTEST_BREAK_DAYS = 7
# A day whose cards are this near to Anki's review limit was ended by that limit. On a day with more
# cards, the limit evidently did not apply.
_NEAR_THE_LIMIT = 0.05


@dataclass(frozen=True, kw_only=True)
class AnkisLimits:
    """Anki's daily limits, as far as they apply to some cards."""

    reviews: float = inf
    new_cards: float = inf
    new_ignore_review_limit: bool = False

    @staticmethod
    def of(tree: DeckTree, *, own: Array, everyone: Array) -> "AnkisLimits":
        """`own` has the deck of each of the cards, and `everyone` that of every card in study."""
        return AnkisLimits(
            reviews=tree.review_limit_of(own, everyone=everyone),
            new_cards=tree.new_limit_of(own) if own.size else inf,
            new_ignore_review_limit=tree.new_ignore_review_limit,
        )

    def has_ended_the_day(self, reviews: Array, new_cards: Array) -> Array:
        counted = reviews if self.new_ignore_review_limit else reviews + new_cards
        return np.isclose(counted, self.reviews, rtol=_NEAR_THE_LIMIT)


@dataclass(frozen=True, kw_only=True)
class Routine:
    """The user's recent days of study, which we expect to repeat.

    Each array has an entry for each day. The first entry is a day with today's weekday.
    """

    minutes: Array
    minutes_on_new_cards: Array  # This is the part of `minutes` that went to cards' first days.
    reviews: Array
    new_cards: Array
    ankis_limits: AnkisLimits
    is_on_a_break: bool  # The user has not studied these cards for a week or more.

    @property
    def is_study_day(self) -> Array:
        return self.minutes > 0

    @property
    def new_per_day(self) -> float:
        """Returns the mean over all days, days off included, within Anki's limit."""
        if not self.is_study_day.any():
            return 0.0
        allowed = self.ankis_limits.new_cards * self.is_study_day.mean()
        return float(min(self.new_cards.mean(), allowed))

    def on_a_study_day(self, amounts: Array) -> float:
        return float(amounts.sum() / max(self.is_study_day.sum(), 1))

    def daily_limits(self, *, has_backlog: bool, used_to_keep_up: bool) -> DailyLimits:
        """Returns the limits within which the user studies in Anki's own queue.

        A user without a backlog evidently takes as long as their due cards need. A user with one
        stops when their time is up, unless Anki's limit has stopped them first. Someone who kept up
        until a break never ran out of time, so they are taken to study as long as on their busiest
        day.
        """
        ankis = self.ankis_limits
        if not self.is_study_day.any():
            return DailyLimits()
        was_stopped_by_anki = ankis.has_ended_the_day(self.reviews, self.new_cards)
        has_time = self.is_study_day & (was_stopped_by_anki | (not has_backlog))
        minutes = self.minutes
        if self.is_on_a_break and used_to_keep_up:
            minutes = self.is_study_day * minutes.max()
        return DailyLimits(
            minutes_by_day=tuple(np.where(has_time, inf, minutes.round(2)).tolist()),
            new_first=True,
            reviews=ankis.reviews,
            new_ignore_review_limit=ankis.new_ignore_review_limit,
        )


def find_routine(
    parts: Sequence[tuple[Histories, AnswerTimes, Array]], ankis_limits: AnkisLimits
) -> Routine:
    """Each part has the answers of one preset, their times, and a mask of the cards that count."""
    days = 1 + max(int(histories.age.max(initial=0)) for histories, _times, _cards in parts)
    by_age = np.sum([_sums_by_age(*part, days=days) for part in parts], axis=0)
    minutes, on_new_cards, reviews, new_cards = by_age[:, _recent_ages(by_age[0] > 0)]
    return Routine(
        minutes=minutes,
        minutes_on_new_cards=on_new_cards,
        reviews=reviews,
        new_cards=new_cards,
        ankis_limits=ankis_limits,
        is_on_a_break=_days_since_study(by_age[0] > 0) >= _SHORTEST_BREAK_DAYS,
    )


def _sums_by_age(histories: Histories, times: AnswerTimes, cards: Array, *, days: int) -> Array:
    counts = cards[histories.card] & (histories.time_ms >= histories.ignore_before_ms)
    minutes = times.seconds(histories) / 60
    first = histories.start[histories.card]
    is_first_day = histories.is_first_sight[first] & (histories.age == histories.age[first])
    amounts = minutes, minutes * is_first_day, histories.is_review, histories.is_first_sight
    return np.array([np.bincount(histories.age, amount * counts, days) for amount in amounts])


def _recent_ages(was_studied: Array) -> Array:
    """Returns the days that make up the routine, each as a number of days before today.

    `was_studied` is indexed in the same way. Today is left out if possible, as it is not over.
    """
    oldest = int(np.flatnonzero(was_studied).max(initial=0))
    newest = _days_since_study(was_studied)
    # If the user is on a break, the weeks end where the break began.
    end = newest if newest >= _SHORTEST_BREAK_DAYS else 1
    weeks = (end + np.arange((oldest + 1 - end) // 7 * 7)).reshape(-1, 7)[:, ::-1]
    active = np.flatnonzero(was_studied[weeks].any(axis=1))
    if not active.size:
        # The log is under a week long. Days since it ended may be a break, so they do not count.
        return np.arange(oldest, newest - 1, -1)
    kept = [int(active[0])]
    for week in active[1:_WEEKS].tolist():
        is_long_break = week - kept[-1] > _LONG_BREAK_WEEKS
        kept += [week] if is_long_break else range(kept[-1] + 1, week + 1)
    ages = weeks[kept[:_WEEKS]].ravel()
    return np.roll(ages, -(ages[0] % 7))


def _days_since_study(was_studied: Array) -> int:
    """Returns the days since the last study before today, or 0 if there was none."""
    return int(np.argmax(was_studied[1:])) + 1 if was_studied[1:].any() else 0
