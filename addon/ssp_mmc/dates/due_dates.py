"""Review cards with their dates, while they are rearranged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cards.siblings import Siblings
from ..memory.arrays import Array, clamp, run_starts, select
from .placement import LOAD_DAYS, NO_DAY, DaysOff, DueWindows, choose_days, daily_load, fill_days

_BATCHES = 48


@dataclass(frozen=True, kw_only=True)
class ReviewCards:
    """One entry a card. Days count from today, which is 0."""

    note: Array
    due: Array
    last: Array  # the day of the last answer
    movable: Array
    ideal: Array  # the interval wanted; this and the next two are only for movable cards
    shortest: Array  # what fuzz may make of it
    longest: Array
    max_interval: Array
    seconds: Array  # expected for the next review
    week: Array  # seven capacities a card
    seed: Array

    @cached_property
    def siblings(self) -> Siblings:
        return Siblings(self.note)

    def windows(self, cards: Array, *, ideal: Array, earliest: Array, latest: Array) -> DueWindows:
        return DueWindows(
            ideal=ideal,
            earliest=earliest,
            latest=latest,
            seconds=self.seconds[cards],
            week=self.week[cards],
            seed=self.seed[cards],
        )


class DueDates:
    def __init__(
        self,
        reviews: ReviewCards,
        *,
        other_load: Array,
        usual_load: float,
        breaks: Sequence[DaysOff],
    ) -> None:
        """`usual_load` is the seconds a day that the user has lately spent on these cards."""
        self.reviews = reviews
        self.usual_load = usual_load
        self.breaks = breaks
        self._days = np.append(reviews.due, NO_DAY)  # the padding among siblings reads the last
        self.load = other_load + daily_load(reviews.due, reviews.seconds)

    @property
    def due(self) -> Array:
        return self._days[:-1]

    def is_open(self, cards: Array, days: Array) -> Array:
        """Whether these days are neither in a break nor meant to stay free."""
        week = self.reviews.week
        is_open = (week[cards, days % 7] > 0) | self._has_no_open_day[cards]
        for pause in self.breaks:
            is_open &= ~(pause.cards[cards] & pause.covers(days))
        return is_open

    def lift(self, cards: Array) -> None:
        self.load -= daily_load(self.due[cards], self.reviews.seconds[cards])
        np.maximum(self.load, 0, out=self.load)
        self._days[cards] = NO_DAY

    def book(self, cards: Array, days: Array) -> None:
        self._days[cards] = days
        np.add.at(self.load, clamp(days, 0, LOAD_DAYS - 1), self.reviews.seconds[cards])

    def move(self, cards: Array, days: Array) -> None:
        np.subtract.at(
            self.load, clamp(self.due[cards], 0, LOAD_DAYS - 1), self.reviews.seconds[cards]
        )
        self.book(cards, days)

    def place(self, cards: Array, windows: DueWindows) -> None:
        """Books lifted cards in batches, each of which sees the load of those before it."""
        siblings = self.reviews.siblings
        note = np.unique(siblings.note[cards], return_inverse=True)[1]
        batch = (note + siblings.rank[cards]) % _BATCHES
        order = np.argsort(batch.astype(np.uint8), kind="stable")
        for rows in np.split(order, np.flatnonzero(run_starts(batch[order]))[1:]):
            sibling_days = self._days[siblings.nearest(cards[rows])]
            self.book(cards[rows], choose_days(select(windows, rows), self.load, sibling_days))

    def spread(self, cards: Array, *, first: int, last: int) -> None:
        """Books lifted cards over these days, in the order given."""
        reviews = self.reviews
        weeks, pattern = np.unique(reviews.week[cards], axis=0, return_inverse=True)
        to_come = np.maximum(self.usual_load - self.load, 0)  # reviews that are not scheduled yet
        for number, week in enumerate(weeks):
            group = cards[pattern.ravel() == number]
            days = np.arange(first, last + 1)
            is_open = self.is_open(np.full(len(days), group[0]), days)
            days = days[is_open] if is_open.any() else days
            self.book(group, fill_days(reviews.seconds[group], week, self.load + to_come, days))
        sibling_days = self._days[reviews.siblings.nearest(cards)]
        met = cards[(sibling_days == self.due[cards, None]).any(axis=1)]
        day = self.due[met]
        windows = reviews.windows(
            met, ideal=day, earliest=np.maximum(day - 2, first), latest=np.minimum(day + 2, last)
        )
        self.lift(met)
        self.place(met, self.outside_breaks(met, windows, first_day=first))

    def outside_breaks(self, cards: Array, windows: DueWindows, *, first_day: int) -> DueWindows:
        for pause in self.breaks:
            windows = windows.outside(pause._replace(cards=pause.cards[cards]), first_day)
        return windows

    @cached_property
    def _has_no_open_day(self) -> Array:
        return self.reviews.week.max(axis=1) == 0
