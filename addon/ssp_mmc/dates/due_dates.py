"""Holds the due dates of review cards, and each day's load, while the cards are rearranged."""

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
    """Each array has an entry for each card. Days count from today, which is 0."""

    note: Array
    due: Array
    last: Array  # This is the day of the last answer.
    movable: Array
    # These are the interval that the card should have, and the bounds that fuzz must keep to. All
    # three are valid only for movable cards.
    ideal: Array
    shortest: Array
    longest: Array
    max_interval: Array
    seconds: Array  # The next review is expected to take this long.
    week: Array  # Each card has a row of seven easy-day capacities, starting with today's.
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
        # `Siblings.nearest` pads its rows with -1, which reads this extra last entry.
        self._days = np.append(reviews.due, NO_DAY)
        self.load = other_load + daily_load(reviews.due, reviews.seconds)

    @property
    def due(self) -> Array:
        return self._days[:-1]

    def is_open(self, cards: Array, days: Array) -> Array:
        """Returns whether each card's day is outside its breaks, and not a weekday kept free."""
        week = self.reviews.week
        is_open = (week[cards, days % 7] > 0) | self._has_no_open_day[cards]
        for pause in self.breaks:
            is_open &= ~(pause.cards[cards] & pause.covers(days))
        return is_open

    def lift(self, cards: Array) -> None:
        """Takes these cards off their days, so that they add no load until booked again."""
        self.load -= daily_load(self.due[cards], self.reviews.seconds[cards])
        np.maximum(self.load, 0, out=self.load)
        self._days[cards] = NO_DAY

    def book(self, cards: Array, days: Array) -> None:
        """Puts lifted cards on these days."""
        self._days[cards] = days
        np.add.at(self.load, clamp(days, 0, LOAD_DAYS - 1), self.reviews.seconds[cards])

    def move(self, cards: Array, days: Array) -> None:
        np.subtract.at(
            self.load, clamp(self.due[cards], 0, LOAD_DAYS - 1), self.reviews.seconds[cards]
        )
        self.book(cards, days)

    def place(self, cards: Array, windows: DueWindows) -> None:
        """Books each lifted card on the best day of its window.

        The cards go in batches, and each batch sees the load that the earlier ones added.
        """
        siblings = self.reviews.siblings
        note = np.unique(siblings.note[cards], return_inverse=True)[1]
        batch = (note + siblings.rank[cards]) % _BATCHES
        order = np.argsort(batch.astype(np.uint8), kind="stable")
        for rows in np.split(order, np.flatnonzero(run_starts(batch[order]))[1:]):
            sibling_days = self._days[siblings.nearest(cards[rows])]
            self.book(cards[rows], choose_days(select(windows, rows), self.load, sibling_days))

    def spread(self, cards: Array, *, first: int, last: int) -> None:
        """Books lifted cards evenly over the days from `first` to `last`, in the order given."""
        reviews = self.reviews
        weeks, pattern = np.unique(reviews.week[cards], axis=0, return_inverse=True)
        # This estimates the load of the reviews that are not scheduled yet.
        to_come = np.maximum(self.usual_load - self.load, 0)
        to_come[0] = 0  # Today's reviews are all known.
        for number, week in enumerate(weeks):
            group = cards[pattern.ravel() == number]
            days = np.arange(first, last + 1)
            is_open = self.is_open(np.full(len(days), group[0]), days)
            days = days[is_open] if is_open.any() else days
            self.book(group, fill_days(reviews.seconds[group], week, self.load + to_come, days))
        # A card that landed on a sibling's day is placed again, within two days of it.
        sibling_days = self._days[reviews.siblings.nearest(cards)]
        clashing = cards[(sibling_days == self.due[cards, None]).any(axis=1)]
        day = self.due[clashing]
        windows = reviews.windows(
            clashing,
            ideal=day,
            earliest=np.maximum(day - 2, first),
            latest=np.minimum(day + 2, last),
        )
        self.lift(clashing)
        self.place(clashing, self.outside_breaks(clashing, windows, first_day=first))

    def outside_breaks(self, cards: Array, windows: DueWindows, *, first_day: int) -> DueWindows:
        for pause in self.breaks:
            windows = windows.outside(pause._replace(cards=pause.cards[cards]), first_day)
        return windows

    @cached_property
    def _has_no_open_day(self) -> Array:
        return self.reviews.week.max(axis=1) == 0
