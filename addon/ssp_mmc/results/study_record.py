"""Measures study in two periods of the review log, and how certain the change between them is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..cards.clock import Clock
from ..memory.arrays import Array
from ..memory.model import AGAIN
from ..memory.revlog import DAY_SECONDS, FILTERED, LEARN, MANUAL, REVIEW, Revlog, value_at

LEAST_DAYS = 14
_CONFIDENCE = 1.96  # A 95% interval reaches this many standard errors to each side.
_MOST_CORRELATION = 0.8
# For this many days after a card is first seen, its reviews are attributed to the pace of new
# cards.
_YOUNG_DAYS = 90


@dataclass(frozen=True, kw_only=True)
class Period:
    """The study that was logged over some days.

    Each array has an entry for each day, except that those named `by_age` have one for each age:
    the days since a young card was first seen.
    """

    minutes: Array  # This counts every answer, with the time that Anki logged.
    reviews: Array  # This counts the answers that Anki's “True retention” counts.
    passes: Array
    new_cards: Array
    minutes_on_young: Array
    minutes_by_age: Array  # This is the time spent on young cards of each age.
    card_days_by_age: Array
    minutes_on_extras: Array  # Extras are early reviews in filtered decks, including exam sessions.

    @staticmethod
    def of(log: Revlog, clock: Clock, *, first: int, days: int) -> "Period":
        """Measures `days` days from `first`, which counts from today and so is negative."""
        is_graded = (log.grade > 0) & (log.kind < MANUAL)
        start_ms = 1000 * (clock.cutoff + (first - 2) * DAY_SECONDS)
        rows = np.flatnonzero(is_graded & (log.time_ms >= start_ms))
        day = clock.day_of(log.time_ms[rows]) - first
        is_within = (day >= 0) & (day < days)
        rows = rows[is_within]
        day = day[is_within]
        sight = log.first_row(is_graded)
        is_learned = value_at(log.kind, sight, missing=REVIEW) == LEARN
        first_day = clock.day_of(value_at(log.time_ms, sight)) - first
        is_recent = is_learned & (first_day >= -_YOUNG_DAYS) & (first_day < days)
        new_cards = np.bincount(first_day[is_recent] + _YOUNG_DAYS, minlength=_YOUNG_DAYS + days)
        so_far = np.append(0, np.cumsum(new_cards))
        start = _YOUNG_DAYS - np.arange(_YOUNG_DAYS)
        age = day - first_day[log.card[rows]]
        is_review = log.counts_for_retention[rows]
        is_extra = log.kind[rows] == FILTERED
        is_young = is_recent[log.card[rows]] & (age < _YOUNG_DAYS) & ~is_extra
        minutes = log.taken_ms[rows] / 60_000

        def daily(values: Array) -> Array:
            return np.bincount(day, values, days).astype(float)

        return Period(
            minutes=daily(minutes),
            reviews=daily(is_review),
            passes=daily(is_review & (log.grade[rows] > AGAIN)),
            new_cards=new_cards[_YOUNG_DAYS:],
            minutes_on_young=daily(minutes * is_young),
            minutes_by_age=np.bincount(age[is_young], minutes[is_young], _YOUNG_DAYS),
            card_days_by_age=so_far[start + days] - so_far[start],
            minutes_on_extras=daily(minutes * is_extra),
        )

    @staticmethod
    def together(parts: Sequence["Period"]) -> "Period":
        names = vars(parts[0])
        return Period(**{name: np.sum([vars(p)[name] for p in parts], axis=0) for name in names})

    @property
    def days(self) -> int:
        return len(self.minutes)

    @property
    def pass_rate(self) -> float | None:
        return float(self.passes.sum() / self.reviews.sum()) if self.reviews.any() else None

    def a_day(self, column: Array) -> float | None:
        return float(column.mean()) if self.days else None


class TimeChange(NamedTuple):
    """The change in study time as a share of the earlier time, with its 95% interval."""

    share: float
    low: float
    high: float


def time_change(*, before: Period, since: Period) -> TimeChange | None:
    """Returns the change in daily study time, or None if there is too little data.

    Both periods are compared at the lower of their two paces of new cards.
    """
    if min(np.count_nonzero(before.minutes), np.count_nonzero(since.minutes)) < LEAST_DAYS / 2:
        return None
    if since.days < LEAST_DAYS:
        return None
    earlier, later = _comparable_minutes(before, since)
    if not (earlier.sum() > 0 and later.sum() > 0):
        return None
    ratio = later.mean() / earlier.mean()
    reach = np.exp(_CONFIDENCE * np.hypot(_relative_error(earlier), _relative_error(later)))
    return TimeChange(float(ratio - 1), float(ratio / reach - 1), float(ratio * reach - 1))


def _comparable_minutes(*periods: Period) -> list[Array]:
    """Returns each period's daily minutes, adjusted so that the periods can be compared.

    Extras are left out, and time on young cards is scaled down to the period that had the fewest.
    """
    minutes = np.sum([period.minutes_by_age for period in periods], axis=0)
    card_days = np.sum([period.card_days_by_age for period in periods], axis=0)
    cost_by_age = minutes / np.maximum(card_days, 1)
    loads = [cost_by_age @ period.card_days_by_age / period.days + 1e-9 for period in periods]
    return [
        own.minutes - own.minutes_on_extras - (1 - min(loads) / load) * own.minutes_on_young
        for own, load in zip(periods, loads, strict=True)
    ]


def _relative_error(daily: Array) -> float:
    """Returns the standard error of the mean, as a share of the mean.

    Busy days come in runs, so the days count as fewer independent observations.
    """
    deviation = daily - daily.mean()
    correlation = deviation[1:] @ deviation[:-1] / max(deviation @ deviation, 1e-9)
    correlation = np.clip(correlation, 0, _MOST_CORRELATION)
    independent_days = len(daily) * (1 - correlation) / (1 + correlation)
    return float(daily.std(ddof=1) / np.sqrt(independent_days) / daily.mean())
