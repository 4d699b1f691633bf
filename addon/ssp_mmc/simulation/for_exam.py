"""The scheduler for an exam: each day, the cards that add most to the recall on its day."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..memory.model import MemoryModel, State
from .fixed_retention import FixedRetention
from .scheduler import Agenda, Answers, Cards, Scheduler, Today

_LEAST_GAIN = 0.001  # of recall, for a review of the usual length; spare time stays spare
_PATIENCE = 0.7
_HURRY_DAYS = 20
_SOONEST = 0.2  # days from the last session to an exam on the same day
_FOLLOW_UP = 0.5  # of a new card's first day, which its reviews will cost again


def review_gain(learner: Learner, state: State, *, waited: Array, days_left: int) -> Array:
    """Exam-day recall that a review adds, for each second that it takes on a usual card."""
    model = learner.model
    ahead = max(days_left, _SOONEST)
    recall = model.recall(state, waited)
    branches = learner.branches(state, recall)
    reviewed = sum(branch.chance * model.recall(branch.state, ahead) for branch in branches)
    gain = reviewed - model.recall(state, waited + ahead)
    # While there is time, a fresh card can wait: the same review will do more for it later.
    patience = _PATIENCE * np.clip((days_left - 1) / _HURRY_DAYS, 0, 1)
    ripeness = (10 * (1 - recall)) ** patience
    return gain * ripeness / learner.expected_seconds(recall) * (waited > 0)


def new_card_gain(learner: Learner, days_left: int) -> float:
    """The same for a card that was never seen. While there is time, reviews will make it stick."""
    alone = learner.first_shares @ learner.model.recall(
        learner.first_states, max(days_left, _SOONEST)
    )
    return max(float(alone), (days_left > 1) / (1 + _FOLLOW_UP)) / learner.new_card_cost


def least_gain(learner: Learner) -> float:
    return _LEAST_GAIN / learner.success_cost


@dataclass
class ForExam(Scheduler):
    """Needs a limit on minutes, as it works through the day's agenda and not through dates."""

    learner: Learner  # as the scheduler takes them to be
    exam_day: int
    secured: list[float] = field(default_factory=list)  # each morning, if study stopped there

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.learner.model,)

    def start(self, cards: Cards) -> Array:
        self.cards = cards
        self.secured = []
        return np.full(len(cards.copy), self.exam_day)

    def answer(self, answers: Answers) -> Array:
        return np.full(len(answers.cards), self.exam_day)

    def agenda(self, today: Today) -> Agenda:
        seen = slice(len(today.last))
        state = today.states[self.learner.model]
        days_left = self.exam_day - today.day
        recall = self.learner.model.recall(state, self.exam_day - today.last)
        self.secured.append(float(recall.sum() / len(self.cards.copy)))
        gain = review_gain(self.learner, state, waited=today.day - today.last, days_left=days_left)
        gain *= self.cards.priority[seen] / self.learner.spread.expected_time_factor(
            self.cards.evidence.at(seen)
        )
        worthwhile = (gain > least_gain(self.learner)).nonzero()[0]
        ahead_of_new = int((gain > new_card_gain(self.learner, days_left)).sum())
        return Agenda(worthwhile[np.argsort(-gain[worthwhile])], ahead_of_new)


@dataclass
class FinalPass(FixedRetention):
    """What students do by hand: fixed retention, then the weakest cards first in the last days."""

    exam_day: int
    pass_days: int

    def agenda(self, today: Today) -> Agenda:
        if today.day < self.exam_day - self.pass_days:
            return super().agenda(today)
        recall = self.model.recall(today.states[self.model], self.exam_day - today.last)
        weakest_first = np.argsort(recall)
        return Agenda(weakest_first[today.last[weakest_first] < today.day])
