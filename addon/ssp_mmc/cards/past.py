"""Finds from the review log how some cards stood at an earlier time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, select
from ..memory.revlog import DAY_SECONDS, LEARN, value_at
from .clock import Clock
from .snapshot import PresetCards


class IntervalsBefore(NamedTuple):
    """Holds the interval that each card had when a row was logged, in order of time.

    That is not always the interval of the card's previous row, because our moves are not logged.
    """

    time_ms: Array
    interval: Array

    def at(self, time_ms: Array) -> Array:
        """Returns the intervals of these rows in days, with 0 for a step of under a day."""
        rows = np.minimum(self.time_ms.searchsorted(time_ms), len(self.time_ms) - 1)
        return np.maximum(value_at(self.interval, rows), 0)


def cards_as_of(group: PresetCards, time_ms: int, intervals: IntervalsBefore) -> PresetCards:
    """Returns the cards as they were at that time, but with any date that we gave them later."""
    log = group.log
    cards = group.cards
    is_later = log.time_ms >= time_ms
    last = log.last_row(log.is_answer & ~is_later)
    following = log.first_row(log.is_answer & is_later)
    is_answered = following >= 0

    starts_later = is_answered & (value_at(log.kind, following) == LEARN) & (last < 0)
    is_new = np.where(is_answered, starts_later, cards.is_new)
    interval = np.where(is_answered, intervals.at(value_at(log.time_ms, following)), cards.interval)
    # A card without an earlier row is taken to have been answered on its due day.
    dated_from = group.clock.day_of(value_at(log.time_ms, np.where(last >= 0, last, following)))
    due_by_log = group.clock.today + dated_from + interval * (last >= 0)

    day = int(group.clock.day_of(np.array([time_ms]))[0])
    earlier = replace(
        cards,
        is_new=is_new,
        is_review=np.where(is_answered, ~is_new & (interval > 0), cards.is_review),
        is_suspended=cards.is_suspended & ~is_answered,
        due=np.where(is_answered, due_by_log, cards.due),
        interval=interval,
        factor=np.where(is_answered, value_at(log.factor, last), cards.factor),
        reps=cards.reps - np.bincount(log.card[log.is_answer & is_later], minlength=log.card_count),
    )
    return PresetCards(
        preset=group.preset,
        rows=group.rows,
        cards=earlier,
        log=select(log, ~is_later),
        clock=Clock(group.clock.today + day, group.clock.cutoff + day * DAY_SECONDS),
    )


def ankis_due_days(group: PresetCards, ankis_intervals: Array) -> Array:
    """Returns the day on which each card would be due with these intervals, counting from today."""
    cards = group.cards
    shift = (ankis_intervals - cards.interval) * ~group.log.is_set_by_hand
    return np.where(cards.is_review, cards.due - group.clock.today + shift, 0)
