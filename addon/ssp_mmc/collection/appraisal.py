"""What the policy makes of each card of a group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..memory.arrays import Array
from ..memory.fsrs import Fsrs
from ..memory.model import State
from ..planning.tuning import Tuning
from .snapshot import Group


@dataclass(frozen=True)
class Appraisal:
    """Each array has an entry a card; those that need a memory state are NaN without one."""

    tuning: Tuning
    state: State
    group: Group
    pace: Array
    weight: Array
    price: Array

    @property
    def elapsed(self) -> Array:
        return -self.group.last_day

    @property
    def known(self) -> Array:
        return ~np.isnan(self.state.stability)

    @property
    def recall(self) -> Array:
        return self.tuning.learner.model.recall(self.elapsed, self.state.stability)

    @cached_property
    def interval(self) -> Array:
        known = self.known
        return self._of_known(self.tuning.interval(self.state.at(known), self.price[known]))

    @property
    def review_seconds(self) -> Array:
        learner = self.tuning.learner
        days = np.maximum(self.interval, self.elapsed)
        return self.pace * learner.expected_seconds(
            learner.model.recall(days, self.state.stability)
        )

    @cached_property
    def seconds_to_mastery(self) -> Array:
        return self.pace * self._of_known(self.tuning.seconds_to_mastery(self.state.at(self.known)))

    def _of_known(self, values: Array) -> Array:
        full = np.full(len(self.pace), np.nan)
        full[self.known] = values
        return full


def appraise(group: Group, model: Fsrs, tuning: Tuning, weight: Array) -> Appraisal:
    evidence = tuning.times.evidence(group.histories)
    pace = tuning.learner.spread.expected_pace(evidence)
    price = tuning.scheduler.card_price(evidence, weight)
    return Appraisal(tuning, group.state(model), group, pace, weight, price)
