"""Holds Anki's review log as columns, and tells the kinds of row apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, run_starts, select

LEARN, REVIEW, RELEARN, FILTERED, MANUAL, RESCHEDULED = range(6)
DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Revlog:
    """The rows are sorted by card, and then by time."""

    card_count: int
    card: Array  # Cards are numbered from 0 to card_count - 1.
    time_ms: Array
    grade: Array
    kind: Array
    interval: Array  # A positive interval is in days, and a negative one is in seconds.
    factor: Array
    taken_ms: Array
    # This is the time since the collection's previous answer. It is read only where `taken_ms` may
    # have been capped, and is 0 elsewhere.
    gap_ms: Array

    @cached_property
    def is_answer(self) -> Array:
        """Marks the graded answers, which are the only rows that say something about memory."""
        graded = (self.grade >= 1) & (self.grade <= 4)
        return graded & (self.kind < MANUAL) & ~self.is_preview

    @cached_property
    def counts_for_retention(self) -> Array:
        """Marks the reviews, and any other answers that follow an interval of a day or more."""
        rows = np.flatnonzero(~self.is_preview)
        spans_a_day = (self.interval[rows] >= 1) | (self.interval[rows] <= -DAY_SECONDS)
        follows_a_day = np.zeros(len(self.card), bool)
        follows_a_day[rows] = np.roll(spans_a_day, 1) & ~run_starts(self.card[rows])
        return self.is_answer & (follows_a_day | (self.kind == REVIEW))

    @property
    def is_preview(self) -> Array:
        return (self.kind == FILTERED) & (self.factor == 0)

    @property
    def is_reset(self) -> Array:
        return (self.kind == MANUAL) & (self.factor == 0)

    @property
    def is_user_action(self) -> Array:
        """Marks the rows in which the user answered a card, reset it or set its due date."""
        return self.is_answer | (self.kind == MANUAL)

    @cached_property
    def is_set_by_hand(self) -> Array:
        """Marks the cards that the user has reset or given a due date since their last answer."""
        return self.last_row(self.is_user_action) > self.last_row(self.is_answer)

    def last_row(self, where: Array) -> Array:
        """Returns each card's last row among those marked in `where`, or -1 if it has none."""
        return self._first_of(np.flatnonzero(where)[::-1])

    def first_row(self, where: Array) -> Array:
        return self._first_of(np.flatnonzero(where))

    def _first_of(self, rows: Array) -> Array:
        rows = rows[run_starts(self.card[rows])]
        found = np.full(self.card_count, -1)
        found[self.card[rows]] = rows
        return found

    def of_cards(self, chosen: Array) -> "Revlog":
        """Returns the log of the cards in the mask `chosen`, and renumbers those cards from 0."""
        if chosen.all():
            return self
        rows = vars(select(self, chosen[self.card]))
        number = np.cumsum(chosen, dtype=np.int32) - 1
        return Revlog(**{**rows, "card": number[rows["card"]], "card_count": int(chosen.sum())})


def value_at(column: Array, rows: Array, missing: float = 0) -> Array:
    """Reads a column at rows from `last_row` or `first_row`. A row of -1 gives `missing`."""
    if not column.size:
        return np.full(len(rows), missing, column.dtype)
    return np.where(rows >= 0, column[rows], missing)


def age_in_days(time_ms: Array, day_cutoff: int) -> Array:
    """Returns how many days ago each time was, counted as Anki does for memory states.

    Today counts as 0, and so does any time in the future.
    """
    return np.maximum((day_cutoff - time_ms // 1000) // DAY_SECONDS, 0)
