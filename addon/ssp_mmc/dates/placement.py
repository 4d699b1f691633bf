"""Turns intervals into days, allowing for fuzz, load balancing, easy days and siblings.

The reviewer and rescheduling both use this code. Days count from today, which is 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, Numbers, clamp, hashed, select
from ..memory.model import MAX_INTERVAL

LOAD_DAYS = 2 * MAX_INTERVAL
NO_DAY = -10 * LOAD_DAYS
_CANDIDATES = np.arange(9)
_CLOSED = 1e-6  # A day that is to stay free has this capacity, which avoids dividing by 0.
# This much noise keeps cards that are placed together from all taking the emptiest day.
_JITTER = 0.3


def fuzz_window(interval: Array, least: Numbers, most: Numbers) -> tuple[Array, Array]:
    """Returns the shortest and the longest interval that Anki's fuzz would give."""
    least = np.minimum(least, most)
    interval = clamp(interval, least, most)
    reach = np.interp(interval, [2.5, 7, 20, 20 + 2e5], [1, 1.675, 2.975, 2.975 + 1e4], left=0)
    low, high = (clamp(np.floor(interval + side + 0.5), least, most) for side in (-reach, reach))
    return low.astype(int), high.astype(int)


class DaysOff(NamedTuple):
    """A break: the days from `first` to `last`, on which some cards must not be due."""

    first: int
    last: int
    cards: Array  # This mask marks the cards that the break applies to.

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def covers(self, days: Array) -> Array:
        return (self.first <= days) & (days <= self.last)


@dataclass(frozen=True, kw_only=True)
class DueWindows:
    """The range of days that each card may be given, and what is needed to choose among them."""

    ideal: Array
    earliest: Array
    latest: Array
    seconds: Array  # The review is expected to take this long.
    week: Array  # Each card has a row of seven capacities from 0 to 1, starting with today's.
    seed: Array  # The same seed and the same load always give the same day.

    def capacity(self, days: Array) -> Array:
        return np.take_along_axis(self.week, days % 7, axis=1)

    @cached_property
    def candidates(self) -> Array:
        """Returns the days to consider for each card.

        A narrow window offers all of its days. A wide one offers nine evenly spaced days, which
        cover every weekday.
        """
        width = self.latest - self.earliest + 1
        stride = np.maximum(width // len(_CANDIDATES), 1)
        stride -= stride % 7 == 0
        slack = np.maximum(width - stride * _CANDIDATES[-1], 1)
        first = self.earliest + self.seed % slack
        return np.minimum(first[:, None] + stride[:, None] * _CANDIDATES, self.latest[:, None])

    def outside(self, pause: DaysOff, first_day: int) -> "DueWindows":
        """Returns the windows, moved or cut so that they avoid the break.

        A window that sticks out on one side of the break keeps that side. Any other window that
        meets the break takes the side that is nearer to its ideal day.
        """
        meets = pause.cards & (self.earliest <= pause.last) & (self.latest >= pause.first)
        starts_before = self.earliest < pause.first
        ends_after = self.latest > pause.last
        is_early = (2 * self.ideal < pause.first + pause.last) & (pause.first > first_day)
        is_early = np.where(starts_before != ends_after, starts_before, is_early)
        # A window wholly inside the break is given several days, so that cards do not pile up just
        # before or after the break.
        reach = max(pause.length // 2, 1)
        before = np.where(starts_before, self.earliest, max(pause.first - reach, first_day))
        after = np.where(ends_after, self.latest, pause.last + reach)
        return replace(
            self,
            earliest=np.where(meets, np.where(is_early, before, pause.last + 1), self.earliest),
            latest=np.where(meets, np.where(is_early, pause.first - 1, after), self.latest),
        )

    def is_day_off(self, day: Array) -> Array:
        """Returns whether each card's day is to stay free, while its window has an open day."""
        shunned = self.capacity(day[:, None])[:, 0] == 0
        closed = select(self, shunned)
        shunned[shunned] = closed.capacity(closed.candidates).any(axis=1)
        return shunned


def daily_load(days: Array, seconds: Numbers) -> Array:
    """Returns the seconds due on each day from today. Overdue cards count as due today."""
    weights = np.broadcast_to(seconds, days.shape)
    return np.bincount(clamp(days, 0, LOAD_DAYS - 1), weights, LOAD_DAYS).astype(float)


def choose_days(windows: DueWindows, load: Array, sibling_days: Array) -> Array:
    """Returns the least burdened day in each card's window.

    `sibling_days` has a row for each card, with its siblings' due days, padded with NO_DAY.
    """
    days = windows.candidates
    ideal = np.maximum(windows.ideal, 1)[:, None]
    # Distant days always look emptier, because their reviews are not scheduled yet. The factor days
    # / ideal makes up for that.
    others = load[days] * (days / ideal) * (1 + _JITTER * hashed(windows.seed[:, None] + days))
    own = windows.seconds[:, None] * (1 + 0.01 * np.abs(days - ideal) / ideal)
    burden = (others + own) / np.maximum(windows.capacity(days), _CLOSED)
    if sibling_days.size:
        gap = np.abs(days[:, :, None] - sibling_days[:, None, :]).min(axis=2)
        burden *= 1 + 1 / (gap**2 + 0.001)
    return days[np.arange(len(days)), burden.argmin(axis=1)]


def fill_days(seconds: Array, week: Array, load: Array, days: Array) -> Array:
    """Returns a day for each card, dealing them out in order to level the load of `days`."""
    capacity = week[days % 7] if week[days % 7].any() else np.ones(len(days))
    days = days[capacity > 0]
    capacity = capacity[capacity > 0]
    order = np.argsort(load[days] / capacity)
    level = ((np.cumsum(load[days][order]) + seconds.sum()) / np.cumsum(capacity[order])).min()
    room = np.cumsum(np.maximum(level * capacity - load[days], 0))
    return days[
        np.minimum(room.searchsorted(np.cumsum(seconds) - 0.9 * seconds, "right"), len(days) - 1)
    ]


def shortest_fuzz(ideal: Array, *, last_interval: Numbers) -> Array:
    """Returns the shortest interval that fuzz may give.

    Fuzz never goes below the last interval, unless the policy's ideal interval is below it too.
    """
    return np.where(ideal >= last_interval, np.maximum(last_interval, 1), 1)
