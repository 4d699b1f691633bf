"""Measures the study that was logged over some days."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..cards.clock import Clock
from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..memory.revlog import DAY_SECONDS, LEARN, MANUAL, REVIEW, Revlog, value_at


@dataclass(frozen=True, kw_only=True)
class Period:
    """Each array has an entry for each day."""

    minutes: Array  # This counts every answer, with the time that Anki logged.
    reviews: Array  # This counts the answers that Anki's “True retention” counts.
    passes: Array
    new_cards: Array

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
        is_new = is_learned & (first_day >= 0) & (first_day < days)
        is_review = log.counts_for_retention[rows]

        def daily(values: Array) -> Array:
            return np.bincount(day, values, days).astype(float)

        return Period(
            minutes=daily(log.taken_ms[rows] / 60_000),
            reviews=daily(is_review),
            passes=daily(is_review & (log.grade[rows] > AGAIN)),
            new_cards=np.bincount(first_day[is_new], minlength=days),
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
