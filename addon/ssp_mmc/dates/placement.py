"""Turns intervals into days: fuzz, load balancing, easy days and siblings.

The reviewer and rescheduling share all of it. Days count from today, which is 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, Numbers, clamp, select
from ..memory.model import MAX_INTERVAL

LOAD_DAYS = 2 * MAX_INTERVAL
NO_DAY = -10 * LOAD_DAYS
_CANDIDATES = np.arange(9)
_CLOSED = 1e-6  # the capacity of a day that is to stay free
_JITTER = 0.3  # keeps cards that are placed together from all taking the emptiest day


def fuzz_window(interval: Array, least: Numbers, most: Numbers) -> tuple[Array, Array]:
    """The shortest and longest interval that Anki's fuzz would give."""
    least = np.minimum(least, most)
    interval = clamp(interval, least, most)
    reach = np.interp(interval, [2.5, 7, 20, 20 + 2e5], [1, 1.675, 2.975, 2.975 + 1e4], left=0)
    low, high = (clamp(np.floor(interval + side + 0.5), least, most) for side in (-reach, reach))
    return low.astype(int), high.astype(int)


class DaysOff(NamedTuple):
    """A break."""

    first: int
    last: int
    cards: Array  # a mask of those that it is for

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def covers(self, days: Array) -> Array:
        return (self.first <= days) & (days <= self.last)


@dataclass(frozen=True, kw_only=True)
class DueWindows:
    """Cards that need a day."""

    ideal: Array
    earliest: Array
    latest: Array
    seconds: Array  # expected for the review
    week: Array  # seven capacities a card, from 0 to 1; the first is today's
    seed: Array  # the same seed and load give the same day

    def capacity(self, days: Array) -> Array:
        return np.take_along_axis(self.week, days % 7, axis=1)

    @cached_property
    def candidates(self) -> Array:
        """Every day of a narrow window; of a wide one, a comb that meets every weekday."""
        width = self.latest - self.earliest + 1
        stride = np.maximum(width // len(_CANDIDATES), 1)
        stride -= stride % 7 == 0
        slack = np.maximum(width - stride * _CANDIDATES[-1], 1)
        first = self.earliest + self.seed % slack
        return np.minimum(first[:, None] + stride[:, None] * _CANDIDATES, self.latest[:, None])

    def outside(self, pause: DaysOff, first_day: int) -> "DueWindows":
        """Each window keeps the side of the break that its ideal day is nearer to."""
        meets = pause.cards & (self.earliest <= pause.last) & (self.latest >= pause.first)
        starts_before = self.earliest < pause.first
        ends_after = self.latest > pause.last
        is_early = (2 * self.ideal < pause.first + pause.last) & (pause.first > first_day)
        is_early = np.where(starts_before != ends_after, starts_before, is_early)
        # A window that lies wholly inside is spread, so that no wall stands at either end.
        reach = max(pause.length // 2, 1)
        before = np.where(starts_before, self.earliest, max(pause.first - reach, first_day))
        after = np.where(ends_after, self.latest, pause.last + reach)
        return replace(
            self,
            earliest=np.where(meets, np.where(is_early, before, pause.last + 1), self.earliest),
            latest=np.where(meets, np.where(is_early, pause.first - 1, after), self.latest),
        )

    def is_day_off(self, day: Array) -> Array:
        """Whether this is a day to keep free, and the card has another."""
        shunned = self.capacity(day[:, None])[:, 0] == 0
        closed = select(self, shunned)
        shunned[shunned] = closed.capacity(closed.candidates).any(axis=1)
        return shunned


def daily_load(days: Array, seconds: Numbers) -> Array:
    """Seconds due on each day from today; overdue cards count as today's."""
    weights = np.broadcast_to(seconds, days.shape)
    return np.bincount(clamp(days, 0, LOAD_DAYS - 1), weights, LOAD_DAYS).astype(float)


def choose_days(windows: DueWindows, load: Array, sibling_days: Array) -> Array:
    """The least burdened day of each window. `sibling_days` has a row a card, or NO_DAY."""
    days = windows.candidates
    ideal = np.maximum(windows.ideal, 1)[:, None]
    # Far days always look emptier, as their reviews are not scheduled yet; the factor undoes that.
    others = load[days] * (days / ideal) * (1 + _JITTER * _uniform(windows.seed[:, None] + days))
    own = windows.seconds[:, None] * (1 + 0.01 * np.abs(days - ideal) / ideal)
    burden = (others + own) / np.maximum(windows.capacity(days), _CLOSED)
    if sibling_days.size:
        gap = np.abs(days[:, :, None] - sibling_days[:, None, :]).min(axis=2)
        burden *= 1 + 1 / (gap**2 + 0.001)
    return days[np.arange(len(days)), burden.argmin(axis=1)]


def fill_days(seconds: Array, week: Array, load: Array, days: Array) -> Array:
    """Deals cards out in order over these days, so that the days end up as level as they can."""
    capacity = week[days % 7] if week[days % 7].any() else np.ones(len(days))
    days = days[capacity > 0]
    capacity = capacity[capacity > 0]
    order = np.argsort(load[days] / capacity)
    level = ((np.cumsum(load[days][order]) + seconds.sum()) / np.cumsum(capacity[order])).min()
    room = np.cumsum(np.maximum(level * capacity - load[days], 0))
    return days[
        np.minimum(room.searchsorted(np.cumsum(seconds) - 0.9 * seconds, "right"), len(days) - 1)
    ]


def _uniform(keys: Array) -> Array:
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) / 2**24


def shortest_fuzz(ideal: Array, *, last_interval: Numbers) -> Array:
    """Fuzz never makes an interval shorter than the last one, unless the policy does."""
    return np.where(ideal >= last_interval, np.maximum(last_interval, 1), 1)
