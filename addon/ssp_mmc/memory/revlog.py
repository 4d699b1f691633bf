"""Anki's review log as columns, and the kinds of row in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, run_starts, select

LEARN, REVIEW, RELEARN, FILTERED, MANUAL, RESCHEDULED = range(6)
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Revlog:
    """Rows sorted by card, then by time."""

    card_count: int
    card: Array  # 0 to card_count - 1
    time_ms: Array
    grade: Array
    kind: Array
    interval: Array  # days, or seconds when negative
    factor: Array
    taken_ms: Array

    @cached_property
    def is_answer(self) -> Array:
        """Rows that say something about memory."""
        graded = (self.grade >= 1) & (self.grade <= 4)
        return graded & (self.kind < MANUAL) & ~self.is_preview

    @property
    def is_preview(self) -> Array:
        return (self.kind == FILTERED) & (self.factor == 0)

    @property
    def is_reset(self) -> Array:
        return (self.kind == MANUAL) & (self.factor == 0)

    @property
    def is_touch(self) -> Array:
        """Rows in which the user decided the card's date: by an answer, a reset or by hand."""
        return self.is_answer | (self.kind == MANUAL)

    @cached_property
    def is_set_by_hand(self) -> Array:
        """For each card, whether the user has given it a date since its last answer."""
        return self.last_row(self.is_touch) > self.last_row(self.is_answer)

    def last_row(self, where: Array) -> Array:
        """For each card, the last of these rows, or -1."""
        return self._first_of(np.flatnonzero(where)[::-1])

    def first_row(self, where: Array) -> Array:
        return self._first_of(np.flatnonzero(where))

    def _first_of(self, rows: Array) -> Array:
        rows = rows[run_starts(self.card[rows])]
        found = np.full(self.card_count, -1)
        found[self.card[rows]] = rows
        return found

    def of_cards(self, chosen: Array) -> "Revlog":
        """The rows of the cards in this mask, which are numbered anew."""
        if chosen.all():
            return self
        rows = vars(select(self, chosen[self.card]))
        number = np.cumsum(chosen, dtype=np.int32) - 1
        return Revlog(**{**rows, "card": number[rows["card"]], "card_count": int(chosen.sum())})


def value_at(column: Array, rows: Array, missing: float = 0) -> Array:
    """A column at rows from `last_row` or `first_row`."""
    if not column.size:
        return np.full(len(rows), missing, column.dtype)
    return np.where(rows >= 0, column[rows], missing)


def age_in_days(time_ms: Array, day_cutoff: int) -> Array:
    """Anki's own count for memory states; 0 is today, and so is the future."""
    return np.maximum((day_cutoff - time_ms // 1000) // DAY_SECONDS, 0)
