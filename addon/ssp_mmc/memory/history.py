"""Picks the answers that count towards each card's memory, by Anki's rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, clamp, run_starts
from .grades import AGAIN
from .revlog import DAY_SECONDS, LEARN, Revlog, age_in_days, value_at

_SHORTEST_GAP = 1e-5  # In days.
_LONGEST_GAP_IN_A_DAY = 0.39


@dataclass(frozen=True, kw_only=True)
class Histories:
    """Holds the answers that count towards each card's memory."""

    # These arrays have one entry for each answer, sorted by card and then by time.
    card: Array
    time_ms: Array
    age: Array  # The answer was given this many days before today.
    elapsed: Array  # This many days had passed since the card's previous answer.
    grade: Array
    taken_ms: Array
    gap_ms: Array
    # These arrays have one entry for each card.
    length: Array
    truncated: Array  # This is true if the history starts later than the card's first sight.
    # The first answer's interval and ease factor let us guess the state of a truncated card.
    seed_interval: Array
    seed_factor: Array
    ignore_before_ms: int

    @cached_property
    def start(self) -> Array:
        return np.cumsum(self.length) - self.length

    @cached_property
    def is_first(self) -> Array:
        return run_starts(self.card)

    @cached_property
    def is_first_sight(self) -> Array:
        """Marks the answers at which the learner saw a card for the first time.

        Anki keeps an answer from before the "Ignore cards reviewed before" date if it is the card's
        only row. That answer was somebody else's, so it is not marked.
        """
        return self.is_first & ~self.truncated[self.card] & (self.time_ms >= self.ignore_before_ms)

    @cached_property
    def days(self) -> Array:
        """Returns `elapsed`, but with a fraction of a day in place of 0 for same-day repeats."""
        gap = np.diff(self.time_ms, prepend=0) / (1000 * DAY_SECONDS)
        within_day = clamp(gap, _SHORTEST_GAP, _LONGEST_GAP_IN_A_DAY)
        return np.where(self.is_review | self.is_first, self.elapsed, within_day)

    @property
    def is_review(self) -> Array:
        """Marks each day's first answer to a card that was already seen on an earlier day."""
        return self.elapsed > 0

    @cached_property
    def longest_recalled(self) -> Array:
        """Returns the longest gap, in days, after which each card was recalled.

        For a truncated history, the interval in its first row counts as such a gap too.
        """
        longest = np.where(self.truncated, self.seed_interval, 0)
        np.maximum.at(longest, self.card, self.elapsed * (self.grade > AGAIN))
        return longest

    def last(self, column: Array) -> Array:
        """Returns the column's value at each card's last answer, or 0 if it has no answers."""
        return value_at(column, np.where(self.length > 0, self.start + self.length - 1, -1))


def find_histories(
    log: Revlog, day_cutoff: int, ignore_before_ms: int = 0, reps: Array | None = None
) -> Histories:
    """Returns the answers that count. `reps` is the number of answers stored on each card."""
    row = np.arange(len(log.card), dtype=np.int32)
    usable = log.is_answer & (row > log.last_row(log.is_reset)[log.card])
    if reps is not None:
        usable &= row >= _start_of_present_life(log, reps)[log.card]

    learning = usable & (log.kind == LEARN)
    before_last_step = row < log.last_row(learning)[log.card]
    interruption = log.last_row(before_last_step & ~learning & ~log.is_preview)
    first_step = log.first_row(learning & (row > interruption[log.card]))
    is_only_row = first_step == log.last_row(row >= 0)
    is_recent = value_at(log.time_ms, first_step) >= ignore_before_ms
    complete = (first_step >= 0) & (is_recent | is_only_row)

    is_own = log.time_ms > ignore_before_ms
    spans_a_day = (log.interval >= 1) | (log.interval <= -DAY_SECONDS)
    seed = log.first_row(usable & is_own & spans_a_day & (row >= first_step[log.card]))
    start = np.where(complete, first_step, seed)

    kept = np.flatnonzero(usable & (row >= np.where(start < 0, len(row), start)[log.card]))
    card = log.card[kept]
    time_ms = log.time_ms[kept]
    age = age_in_days(time_ms, day_cutoff).astype(np.int32)
    return Histories(
        card=card,
        time_ms=time_ms,
        age=age,
        elapsed=np.where(run_starts(card), 0, np.roll(age, 1) - age),
        grade=log.grade[kept],
        taken_ms=log.taken_ms[kept],
        gap_ms=log.gap_ms[kept],
        length=np.bincount(card, minlength=log.card_count),
        truncated=~complete,
        seed_interval=np.maximum(value_at(log.interval, start), 1),
        seed_factor=value_at(log.factor, start),
        ignore_before_ms=ignore_before_ms,
    )


def _start_of_present_life(log: Revlog, reps: Array) -> Array:
    """Returns the row at which each card started again as a new card, or 0 if it never did.

    A card that was deleted and then imported as new keeps its old rows in the log. It then has more
    answers in the log than `reps` says.
    """
    answers = np.flatnonzero(log.is_answer)
    count = np.bincount(log.card[answers], minlength=log.card_count)
    start = np.zeros(log.card_count, int)
    cards = np.flatnonzero((reps > 0) & (reps < count))
    place = np.cumsum(count)[cards] - reps[cards]
    first = answers[place]
    gap_ms = log.time_ms[first] - log.time_ms[answers[place - 1]]
    # A sync can also leave `reps` too low. We therefore accept a restart only if the counted
    # answers begin with a learning step, more than a day after the answer before.
    start[cards] = first * ((log.kind[first] == LEARN) & (gap_ms > 1000 * DAY_SECONDS))
    return start
