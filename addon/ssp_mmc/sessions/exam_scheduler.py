"""The scheduler for an exam: each day, the cards that add most to the recall on its day."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..memory.model import MemoryModel
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from ..simulation.agenda import Agenda, PicksCards, Today

_LEAST_GAIN = 0.001  # of recall, for a review of the usual length; spare time stays spare
_PATIENCE = 0.7
_HURRY_DAYS = 20
_SOONEST = 0.2  # days from the last session to an exam on the same day
_FOLLOW_UP = 0.5  # of a new card's first day, which its reviews will cost again


def review_worth(learner: Learner, cards: CardFacts, *, waited: Array, days_left: int) -> Array:
    """How much recall on the exam's day a review adds for each second, times the card's priority.

    Both today's session and every forecast take the cards in this order. It is 0 for a card that
    is not worth reviewing today.
    """
    model = learner.model
    state = cards.states[model]
    ahead = max(days_left, _SOONEST)
    recall = model.recall(state, waited)
    branches = learner.branches(state, recall)
    reviewed = sum(branch.chance * model.recall(branch.state, ahead) for branch in branches)
    gain = reviewed - model.recall(state, waited + ahead)
    # While there is time, a fresh card can wait: the same review will do more for it later.
    patience = _PATIENCE * np.clip((days_left - 1) / _HURRY_DAYS, 0, 1)
    ripeness = (10 * (1 - recall)) ** patience
    worth = gain * ripeness / learner.expected_seconds(recall) * (waited > 0)
    worth *= cards.priority / learner.spread.expected_time_factor(cards.evidence)
    return if_worthwhile(learner, worth)


def new_card_worth(learner: Learner, days_left: int) -> float:
    """The same for a card that was never seen. While there is time, reviews will make it stick."""
    alone = learner.first_shares @ learner.model.recall(
        learner.first_states, max(days_left, _SOONEST)
    )
    return max(float(alone), (days_left > 1) / (1 + _FOLLOW_UP)) / learner.new_card_cost


def if_worthwhile(learner: Learner, worth: Array) -> Array:
    return worth * (worth > _LEAST_GAIN / learner.success_cost)


@dataclass
class ExamScheduler(Scheduler, PicksCards):
    """Needs a limit on minutes, as it works through the day's agenda and not through dates."""

    learner: Learner  # as the scheduler takes them to be
    exam_day: int
    secured: list[float] = field(default_factory=list)  # each morning, if study stopped there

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
        days_left = self.exam_day - today.day
        recall = model.recall(today.cards.states[model], self.exam_day - today.last)
        self.secured.append(float(recall.sum() / self._card_count))
        waited = today.day - today.last
        worth = review_worth(self.learner, today.cards, waited=waited, days_left=days_left)
        worthwhile = worth.nonzero()[0]
        ahead_of_new = int((worth > new_card_worth(self.learner, days_left)).sum())
        return Agenda(worthwhile[np.argsort(-worth[worthwhile])], ahead_of_new)
