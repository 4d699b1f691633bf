"""Lets a learner study one day after another, within their daily limits.

All copies of the world live through each day together. Every array here that is not about cards has
one entry for each copy.
"""

from math import inf

import numpy as np

from ..memory.arrays import Array, rank_in_run, run_starts
from .agenda import Agenda, PicksCards, Today, oldest_due_first
from .run import Run

_MOST_OVERDUE = 30_000  # Due days must fit in 16 bits, so that they sort quickly.


def study_day_by_day(run: Run) -> None:
    world = run.world
    minutes = np.array([world.limits.minutes_on(day) for day in range(world.days)])
    # The learner keeps up their pace of new cards by taking more of them on the days they study.
    is_study_day = np.resize(world.limits.minutes_by_day, world.days) > 0
    pace = world.cards.new_per_day / max(is_study_day.mean(), 1e-9)
    offered = np.cumsum(is_study_day) * pace
    if world.limits.new_by_day:
        offered = np.cumsum(world.limits.new_by_day) / world.cards.scale
    offers = np.diff(np.ceil(offered - 1e-9), prepend=0)
    np.maximum(run.due, -_MOST_OVERDUE, out=run.due)
    days = _Days(run)
    for day in range(world.days):
        days.study(day, minutes=minutes[day], new_on_offer=offers[day])


class _Days:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._multiple = np.resize(run.world.limits.multiple, run.copies) / run.given.scale
        self._introduced = np.zeros(run.copies, int)
        self._copy_numbers = np.arange(run.copies)
        # A limit rarely ends exactly between two cards. In a sample, where one card stands for
        # many, always rounding down would lose much of each day. So we round up or down by chance.
        self._rounding = max(1 - 1 / run.given.scale, 0) * run.rng.random(run.world.days)

    def study(self, day: int, *, minutes: float, new_on_offer: float) -> None:
        run = self._run
        limits = run.world.limits
        if not (minutes or isinstance(run.scheduler, PicksCards)):
            return
        first_cost = run.learner.new_card_cost
        rounding = self._rounding[day] * (minutes > 0)
        seconds = 60 * minutes * self._multiple + rounding * run.learner.success_cost
        room = np.floor(limits.reviews * self._multiple + rounding)

        cards, ahead_of_new = self._agenda(day)
        cards, place = self._by_copy(cards)
        fits = place < room[cards % run.copies]
        cards = cards[fits]
        copy = cards % run.copies
        recall = run.recall(cards, day)

        new = np.minimum(new_on_offer, run.world.cards.new_cards - self._introduced)
        if not limits.new_ignore_review_limit:
            new = np.minimum(new, room - np.bincount(copy, minlength=run.copies))
        if minutes < inf:
            costs = run.expected_seconds(cards, recall)
            comes_first = place[fits] < (ahead_of_new if limits.new_first else inf)
            left_for_new = seconds - np.bincount(copy, costs * comes_first, run.copies)
            new = np.minimum(new, np.floor(np.maximum(left_for_new, 0) / first_cost))
            total = np.cumsum(costs)
            before_copy = (total - costs)[np.arange(len(cards)) - place[fits]]
            in_time = total - before_copy <= (seconds - new * first_cost)[copy]
            cards = cards[in_time]
            recall = recall[in_time]
        if cards.size:
            run.answer(cards, day=np.full(cards.size, day), recall=recall)
        if new.any():
            self._introduce(new.astype(int), day)

    def _agenda(self, day: int) -> Agenda:
        run = self._run
        seen = slice(run.given.studied + self._introduced.max() * run.copies)
        if isinstance(run.scheduler, PicksCards):
            return run.scheduler.agenda(
                Today(day, run.cards.at(seen), run.due[seen], run.last[seen])
            )
        return oldest_due_first(run.due[seen], day)

    def _by_copy(self, cards: Array) -> tuple[Array, Array]:
        """Returns the cards grouped by copy in their order, and each one's place in its copy."""
        if self._run.copies == 1:
            return cards, np.arange(len(cards))
        copy = (cards % self._run.copies).astype(np.uint8)
        order = np.argsort(copy, kind="stable")
        return cards[order], rank_in_run(run_starts(copy[order]))

    def _introduce(self, counts: Array, day: int) -> None:
        run = self._run
        copy = self._copy_numbers.repeat(counts)
        place = self._introduced[copy] + rank_in_run(run_starts(copy))
        run.introduce(run.given.studied + place * run.copies + copy, day)
        self._introduced += counts
