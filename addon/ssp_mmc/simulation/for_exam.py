"""The scheduler for an exam: each day, the reviews that add most to that day's recall."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.learner import Learner
from ..memory.model import MemoryModel, State
from .fixed_retention import FixedRetention
from .scheduler import Answers, Cards, Scheduler, Today

_LEAST_GAIN = 0.001  # of recall, for a review of the usual length; spare time stays spare
_PATIENCE = 0.7
_HURRY_DAYS = 20


def exam_gain(learner: Learner, state: State, waited: Numbers, days_left: Numbers) -> Array:
    """Exam-day recall that a review adds, for each second that it takes on a usual card."""
    model = learner.model
    recall = model.recall(state, waited)
    branches = learner.branches(state, recall)
    reviewed = sum(b.chance * model.recall(b.state, days_left) for b in branches)
    gain = reviewed - model.recall(state, waited + days_left)
    # While there is time, a fresh card can wait: the same review will do more for it later.
    patience = _PATIENCE * np.minimum((days_left - 1) / _HURRY_DAYS, 1)
    ripeness = (10 * (1 - recall)) ** patience
    return gain * ripeness / learner.expected_seconds(recall) * (waited > 0)


def least_gain(learner: Learner) -> float:
    return _LEAST_GAIN / learner.success_cost


@dataclass
class ForExam(Scheduler):
    """Needs a limit on minutes, as it works through the day's agenda and not through dates."""

    learner: Learner
    exam_day: int
    offered: dict[int, Array] = field(default_factory=dict)  # the gains on each day's agenda

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.learner.model,)

    def start(self, cards: Cards) -> Array:
        self.cards = cards
        return np.full(len(cards.copy), self.exam_day)

    def answer(self, answers: Answers) -> Array:
        return np.full(len(answers.cards), self.exam_day)

    def agenda(self, today: Today) -> Array:
        seen = slice(len(today.last))
        evidence = self.cards.evidence.at(seen)
        state = today.states[self.learner.model]
        gain = exam_gain(self.learner, state, today.day - today.last, self.exam_day - today.day)
        gain *= self.cards.priority[seen] / self.learner.spread.expected_time_factor(evidence)
        worthwhile = (gain > least_gain(self.learner)).nonzero()[0]
        cards = worthwhile[np.argsort(-gain[worthwhile])]
        self.offered[today.day] = gain[cards].astype(np.float32)
        return cards


@dataclass
class FinalPass(FixedRetention):
    """What students do by hand: fixed retention, then the weakest cards first in the last days."""

    exam_day: int
    pass_days: int

    def agenda(self, today: Today) -> Array:
        if today.day < self.exam_day - self.pass_days:
            return super().agenda(today)
        recall = self.model.recall(today.states[self.model], self.exam_day - today.last)
        weakest_first = np.argsort(recall)
        return weakest_first[today.last[weakest_first] < today.day]
