"""Schedules for an exam: each day it picks the cards that add most to recall on exam day."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..memory.model import MemoryModel
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from ..simulation.agenda import Agenda, PicksCards, Today

# A review of the usual length must add this much recall, or the time is left unused.
_LEAST_GAIN = 0.001
# This exponent sets how strongly recently reviewed cards are marked down. It fades to 0 over the
# last `_HURRY_DAYS`.
_PATIENCE = 0.7
_HURRY_DAYS = 20
_SOONEST = 0.2  # An exam on the same day is taken to be this many days after the session.
# A new card's later reviews are taken to cost this share of the time of its first day.
_FOLLOW_UP_COST = 0.5


class Countdown(NamedTuple):
    """The time that is left until an exam."""

    days: int
    days_off: frozenset[int] = frozenset()  # These days fall in a break. They count from today.

    @property
    def study_days(self) -> int:
        return self.days - len(self.days_off)

    def after(self, days: int) -> "Countdown":
        """Returns the countdown as it will be this many days from now."""
        days_off = frozenset(day - days for day in self.days_off if day >= days)
        return Countdown(self.days - days, days_off)


def review_worth(learner: Learner, cards: CardFacts, left: Countdown, *, waited: Array) -> Array:
    """Returns the exam-day recall that reviewing each card adds per second, times its priority.

    Both today's session and every forecast take the cards in this order. The worth is 0 for a card
    that is not worth reviewing today.
    """
    model = learner.model
    state = cards.states[model]
    ahead = max(left.days, _SOONEST)
    recall = model.recall(state, waited)
    branches = learner.branches(state, recall)
    reviewed = sum(branch.chance * model.recall(branch.state, ahead) for branch in branches)
    gain = reviewed - model.recall(state, waited + ahead)
    # While there is time, a fresh card can wait: the same review will do more for it later.
    patience = _PATIENCE * np.clip((left.study_days - 1) / _HURRY_DAYS, 0, 1)
    ripeness = (10 * (1 - recall)) ** patience
    worth = gain * ripeness / learner.expected_seconds(recall) * (waited > 0)
    worth *= cards.priority / learner.spread.expected_time_factor(cards.evidence)
    return if_worthwhile(learner, worth)


def new_card_worth(learner: Learner, left: Countdown) -> float:
    """Returns the same as `review_worth`, for a card that was never seen.

    While there is time for further reviews, we assume that they will make the card stick.
    """
    alone = learner.first_shares @ learner.model.recall(
        learner.first_states, max(left.days, _SOONEST)
    )
    return max(float(alone), (left.study_days > 1) / (1 + _FOLLOW_UP_COST)) / learner.new_card_cost


def if_worthwhile(learner: Learner, worth: Array) -> Array:
    """Returns `worth`, with 0 wherever the gain is too small to be worth the time."""
    return worth * (worth > _LEAST_GAIN / learner.success_cost)


@dataclass
class ExamScheduler(Scheduler, PicksCards):
    """Picks each day's cards by their worth, and not by due dates.

    The simulation needs a daily limit on minutes, since that is what ends each day's agenda.
    """

    # The scheduler believes in this learner, who may differ from the simulated one.
    learner: Learner
    exam_day: int
    days_off: frozenset[int] = frozenset()
    # For each morning so far, this is the recall on exam day if study stopped then.
    secured: list[float] = field(default_factory=list)

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.learner.model,)

    def start(self, cards: CardFacts) -> Array:
        self._card_count = len(cards)
        self.secured = []
        return self.intervals(cards)

    def intervals(self, cards: CardFacts) -> Array:
        return np.full(len(cards), self.exam_day)

    def agenda(self, today: Today) -> Agenda:
        model = self.learner.model
        left = Countdown(self.exam_day, self.days_off).after(today.day)
        recall = model.recall(today.cards.states[model], self.exam_day - today.last)
        self.secured.append(float(recall.sum() / self._card_count))
        waited = today.day - today.last
        worth = review_worth(self.learner, today.cards, left, waited=waited)
        worthwhile = worth.nonzero()[0]
        ahead_of_new = int((worth > new_card_worth(self.learner, left)).sum())
        return Agenda(worthwhile[np.argsort(-worth[worthwhile])], ahead_of_new)
