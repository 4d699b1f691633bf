"""Lets a learner study one day after another, within their daily limits.

Answering a few cards takes almost as long as answering many. So where it can, a round fills several
days and answers their cards together. A card that falls due again within those days is taken in the
next round, on the first day with room. No day ever exceeds its limits.

That gives the same result as single days while the days have room to spare, and also behind a long
backlog. In between, such cards would push others out of a day, so a round fills only one day.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import inf

import numpy as np

from ..memory.arrays import Array, Single
from .agenda import Agenda, PicksCards, Today, oldest_due_first
from .allowance import Allowance, Queue
from .run import Run
from .world import World

_MOST_OVERDUE = 30_000  # Due days must fit in 16 bits, so that they sort quickly.
_WEEK = 7
_DAYS_WITH_ROOM = 21  # A round fills this many days if no day has been full lately.
_LATELY = 28  # In days.


def study_day_by_day(run: Run) -> None:
    np.maximum(run.due, -_MOST_OVERDUE, out=run.due)
    rounds = _Rounds(run)
    end = 0
    while end < run.world.days:
        start = end
        end = min(start + rounds.days_from(start), run.world.days)
        answered = rounds.study(range(start, end))
        # Cards at very short intervals must not fall far behind the rest. Before a single day, and
        # at the end, none may be behind.
        is_exact = end == run.world.days or rounds.days_from(end) == 1
        most_behind = 0 if is_exact else len(answered) // 2
        while np.count_nonzero(run.due[answered] < end) > most_behind:
            answered = rounds.study(range(end, end))


def _allowances(run: Run) -> list[Allowance]:
    world = run.world
    limits = world.limits
    minutes = np.array([limits.minutes_on(day) for day in range(world.days)])
    # A limit rarely ends exactly between two cards. In a sample, where one card stands for many,
    # always rounding down would lose much of each day. So we round up or down by chance.
    rounding = max(1 - 1 / run.given.scale, 0) * run.rng.random(world.days) * (minutes > 0)
    new_cards = _new_cards_on_offer(world)
    return [
        Allowance(
            world,
            seconds=60 * minutes * multiple + rounding * run.learner.success_cost,
            reviews=np.floor(limits.reviews * multiple + rounding),
            new_cards=new_cards,
        )
        for multiple in np.resize(limits.multiple, run.copies) / run.given.scale
    ]


def _new_cards_on_offer(world: World) -> Array:
    # The learner keeps up their pace of new cards by taking more of them on the days they study.
    is_study_day = np.resize(world.limits.minutes_by_day, world.days) > 0
    pace = world.cards.new_per_day / max(is_study_day.mean(), 1e-9)
    offered = np.cumsum(is_study_day) * pace
    if world.limits.new_by_day:
        offered = np.cumsum(world.limits.new_by_day) / world.cards.scale
    return np.diff(np.ceil(offered - 1e-9), prepend=0)


class _Rounds:
    """All copies of the world live through each round together."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._allowances = _allowances(run)
        limits = run.world.limits
        self._counts_time = any(0 < limits.minutes_on(day) < inf for day in range(run.world.days))

    def days_from(self, day: int) -> int:
        """Returns how many days a round may fill if it starts on this day."""
        run = self._run
        if run.world.has_single_days or isinstance(run.scheduler, PicksCards):
            return 1
        # If new cards get the time that reviews leave, then every due card counts.
        if self._counts_time and not run.world.limits.new_first and run.world.cards.new_cards:
            return 1
        close_call = max(allowance.last_close_call for allowance in self._allowances)
        if day < close_call + _LATELY:
            return 1
        full_day = max(allowance.last_full_day for allowance in self._allowances)
        return _WEEK if day < full_day + _LATELY else _DAYS_WITH_ROOM

    def study(self, days: range) -> Array:
        """Fills these days and what is left of earlier ones, and returns the cards answered."""
        run = self._run
        reviewed = []
        review_days: list[int] = []
        new: list[int] = []
        first_days: list[int] = []
        for copy, (cards, queue) in enumerate(self._queues(days)):
            allowance = self._allowances[copy]
            own_new = range(run.given.studied + copy, run.given.size, run.copies)
            unseen = own_new[allowance.introduced :]
            own_review_days, own_first_days = allowance.spend(queue, days)
            reviewed.append(cards[: len(own_review_days)])
            review_days += own_review_days
            new += unseen[: len(own_first_days)]
            first_days += own_first_days

        cards = np.concatenate(reviewed)
        if cards.size:
            day = np.array(review_days, Single)
            run.answer(cards, day=day, recall=run.recall(cards, day))
        if new:
            run.introduce(np.array(new), np.array(first_days))
            cards = np.append(cards, new)
        return cards

    def _queues(self, days: range) -> Iterator[tuple[Array, Queue]]:
        """Yields, for each copy, the cards that are due by the last of these days, in order."""
        run = self._run
        cards, ahead_of_new = self._agenda(days.stop - 1)
        ends = [0, len(cards)]
        if run.copies > 1:
            copy = (cards % run.copies).astype(np.uint8)
            cards = cards[np.argsort(copy, kind="stable")]
            ends = [0, *np.bincount(copy, minlength=run.copies).cumsum().tolist()]
        due = run.due[cards]
        if isinstance(run.scheduler, PicksCards):
            due[:] = days.start
        seconds_before = np.zeros(len(cards) + 1)
        if self._counts_time:
            recall = run.recall(cards, np.maximum(due, days.start))
            np.cumsum(run.expected_seconds(cards, recall), dtype=float, out=seconds_before[1:])
        ahead = ahead_of_new if run.world.limits.new_first else inf
        # A memoryview gives Python's own numbers, which are far quicker to use one at a time.
        for start, end in pairwise(ends):
            queue = Queue(due.data[start:end], seconds_before.data[start : end + 1], ahead)
            yield cards[start:end], queue

    def _agenda(self, day: int) -> Agenda:
        run = self._run
        introduced = max(allowance.introduced for allowance in self._allowances)
        seen = slice(run.given.studied + introduced * run.copies)
        if isinstance(run.scheduler, PicksCards):
            return run.scheduler.agenda(
                Today(day, run.cards.at(seen), run.due[seen], run.last[seen])
            )
        return oldest_due_first(run.due[seen], day)
