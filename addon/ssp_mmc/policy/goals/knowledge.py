"""Defines the default goal, which is to keep the same knowledge in less time."""

from dataclasses import dataclass

import numpy as np

from ...memory.arrays import Array, Numbers
from ...memory.learner import Learner
from ...memory.model import MAX_STABILITY, QUADRATURE, MemoryModel, State
from ...translation import _
from ..goal import LOWEST_STABILITY, Goal


@dataclass(frozen=True)
class SameKnowledge(Goal):
    """Minimises study time plus a price on forgetting, in seconds per forgotten card-day."""

    horizon_days: float = 1500.0

    is_priced = True

    @classmethod
    def for_preset(cls, target_stability: float, retention: float) -> Goal:
        return cls()

    @staticmethod
    def title() -> str:
        return _("Remember as much, in less time")

    def explain(self, is_finished: bool) -> str:
        return _(
            "A sooner review would not be worth its time, and a later one would risk too "
            "much forgetting."
        )

    def stability_grid(self) -> Array:
        return np.geomspace(LOWEST_STABILITY, MAX_STABILITY, 64)

    def survival(self, days: Numbers) -> Numbers:
        return np.exp(-days / self.horizon_days)

    def prices(self, learner: Learner) -> Array:
        return learner.success_cost * np.geomspace(0.002, 200, 12)

    def waiting(self, model: MemoryModel, state: State, days: Array) -> Numbers:
        def forgotten(root: float) -> Array:
            return root * (1 - model.recall(state, days * root**2)) * self.survival(days * root**2)

        return days * sum(weight * forgotten(root) for root, weight in QUADRATURE)


GOAL = SameKnowledge
