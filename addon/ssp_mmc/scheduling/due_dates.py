"""Review cards with their dates, and the work of moving them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..memory.arrays import Array, clamp, rank_in_run, run_starts, select
from .placement import NO_DAY, DueWindows, choose_days, daily_load, fill_days, fuzz_window

# Of the ideal interval. Cost is flat around its minimum, so moving such a card gains next to
# nothing, and dates stay put when the policy is refreshed.
_NEAR_ENOUGH = 0.15
_BATCHES = 48
_NEAREST_SIBLINGS = 4  # on each side, for a note with many cards
_EXTRA_SHARE = 1 / 3
_LEAST_EXTRA_SECONDS = 300  # a day, for catching up
_LONGEST_CATCH_UP = 180


@dataclass(frozen=True)
class ReviewCards:
    """One entry a card. Days count from today, which is 0."""

    note: Array
    due: Array
    last: Array  # the day of the last answer
    movable: Array
    ideal: Array  # the interval wanted; only for movable cards
    max_interval: Array
    seconds: Array  # expected for the next review
    week: Array  # seven capacities a card
    seed: Array

    @cached_property
    def sibling_rank(self) -> Array:
        order = np.argsort(self.note, kind="stable")
        rank = np.empty(len(order), int)
        rank[order] = rank_in_run(run_starts(self.note[order]))
        return rank

    @cached_property
    def siblings(self) -> Array:
        """For each card, a row of its siblings, padded with -1."""
        order = np.argsort(self.note, kind="stable")
        reach = self.sibling_rank.max(initial=0)
        steps = np.arange(1, min(reach, _NEAREST_SIBLINGS) + 1)
        near = np.arange(len(order))[:, None] + np.append(steps, -steps)
        other = order[near % max(len(order), 1)]
        is_sibling = (
            (near >= 0) & (near < len(order)) & (self.note[other] == self.note[order, None])
        )
        siblings = np.empty_like(other)
        siblings[order] = np.where(is_sibling, other, -1)
        return siblings

    def windows(self, cards: Array, ideal: Array, earliest: Array, latest: Array) -> DueWindows:
        return DueWindows(
            ideal, earliest, latest, self.seconds[cards], self.week[cards], self.seed[cards]
        )


class DueDates:
    """The dates of some reviews while they are rearranged, with the load that follows."""

    def __init__(self, reviews: ReviewCards, other_load: Array, usual_load: float = 0) -> None:
        """`usual_load` is the seconds a day that the user has lately spent on these cards."""
        self.reviews = reviews
        self.usual_load = usual_load
        self._days = np.append(reviews.due, NO_DAY)  # the padding of `siblings` reads the last
        self.load = other_load + daily_load(reviews.due, reviews.seconds)

    @property
    def due(self) -> Array:
        return self._days[:-1]

    def lift(self, cards: Array) -> None:
        self.load -= daily_load(self.due[cards], self.reviews.seconds[cards])
        np.maximum(self.load, 0, out=self.load)
        self._days[cards] = NO_DAY

    def book(self, cards: Array, days: Array) -> None:
        self._days[cards] = days
        np.add.at(self.load, days, self.reviews.seconds[cards])

    def move(self, cards: Array, days: Array) -> None:
        self.lift(cards)
        self.book(cards, days)

    def place(self, cards: Array, windows: DueWindows) -> None:
        """Books lifted cards in batches, each of which sees the load of those before it."""
        reviews = self.reviews
        note = np.unique(reviews.note[cards], return_inverse=True)[1]
        batch = (note + reviews.sibling_rank[cards]) % _BATCHES
        order = np.argsort(batch.astype(np.uint8), kind="stable")
        for rows in np.split(order, np.flatnonzero(run_starts(batch[order]))[1:]):
            sibling_days = self._days[reviews.siblings[cards[rows]]]
            self.book(cards[rows], choose_days(select(windows, rows), self.load, sibling_days))

    def spread(self, cards: Array, first: int, last: int) -> None:
        """Books lifted cards over these days, in the order given."""
        reviews = self.reviews
        weeks, pattern = np.unique(reviews.week[cards], axis=0, return_inverse=True)
        to_come = np.maximum(self.usual_load - self.load, 0)  # reviews that are not scheduled yet
        for number, week in enumerate(weeks):
            group = cards[pattern.ravel() == number]
            self.book(
                group, fill_days(reviews.seconds[group], week, self.load + to_come, first, last)
            )
        met = cards[(self._days[reviews.siblings[cards]] == self.due[cards, None]).any(axis=1)]
        day = self.due[met]
        self.lift(met)
        self.place(
            met, reviews.windows(met, day, np.maximum(day - 2, first), np.minimum(day + 2, last))
        )

    def follow_policy(
        self, *, first_day: int = 1, catch_up: bool = True, keep_due: bool = True
    ) -> None:
        """Moves the movable cards that are not near their ideal interval.

        No card is brought before `first_day`. Those that the policy calls overdue are spread from
        there, or made due today without `catch_up`. With `keep_due`, cards that are due stay due.
        Running it again moves nothing.
        """
        reviews = self.reviews
        cards = np.flatnonzero(self.reviews.movable)
        ideal = reviews.ideal[cards]
        last = reviews.last[cards]
        due = self.due[cards]
        earliest, latest = (
            last + days for days in fuzz_window(ideal, 1, reviews.max_interval[cards])
        )
        near = np.floor(_NEAR_ENOUGH * ideal).astype(int)
        soonest_kept = np.minimum(earliest, last + ideal - near)
        latest_kept = np.maximum(
            latest, last + np.minimum(ideal + near, reviews.max_interval[cards])
        )
        rightly_due = keep_due & (due <= 0) & (soonest_kept <= 0)
        windows = reviews.windows(cards, last + ideal, np.maximum(earliest, first_day), latest)

        is_near = (np.maximum(soonest_kept, first_day) <= due) & (due <= latest_kept)
        overdue = (latest < first_day) & ~rightly_due
        # Nothing here depends on a future due date, so a second run sees the same span of days.
        backlog = reviews.seconds[cards[overdue]].sum()
        span = np.ceil(backlog / max(self.usual_load * _EXTRA_SHARE, _LEAST_EXTRA_SECONDS))
        span = clamp(
            span, 1 + int((reviews.week[cards] == 0).sum(axis=1).max(initial=0)), _LONGEST_CATCH_UP
        )
        last_day = first_day + int(span) - 1
        late = overdue & ~is_near & ~(catch_up & (first_day <= due) & (due <= last_day))
        moving = ~overdue & ~rightly_due & (~is_near | windows.is_day_off(due))

        self.lift(cards[moving | late])
        self.place(cards[moving], select(windows, moving))
        urgent_first = cards[late][np.argsort((last / ideal)[late], kind="stable")]
        if catch_up:
            self.spread(urgent_first, first_day, last_day)
        else:
            self.book(urgent_first, np.zeros(len(urgent_first), int))
