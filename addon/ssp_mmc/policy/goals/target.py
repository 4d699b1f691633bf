"""Defines the goal of the SSP-MMC paper, which is to reach a target stability."""

from dataclasses import dataclass

import numpy as np

from ...errors import UserError
from ...memory.arrays import Array, Numbers
from ...memory.learner import Learner
from ...memory.model import MAX_STABILITY
from ...translation import _
from ..goal import LOWEST_STABILITY, Goal


@dataclass(frozen=True)
class ReachTarget(Goal):
    """Minimises the study time until a card's stability reaches the target."""

    target: float
    resting_retention: float = 0.9

    # Costs are discounted over this many reviews. That keeps the expected cost finite for cards
    # whose stability levels off below the target.
    _HORIZON_REVIEWS = 100_000
    _MOST_REVIEWS = 1000

    @classmethod
    def for_preset(cls, target_stability: float, retention: float) -> Goal:
        return cls(target_stability, retention)

    @staticmethod
    def title() -> str:
        return _("Master cards with the least study")

    def explain(self, is_finished: bool) -> str:
        if is_finished:
            return _("The card is mastered, so it is kept at the preset's retention.")
        return _("That reaches the target stability in the least time.")

    def stability_grid(self) -> Array:
        # The cost drops to 0 at the target, so the grid has a point just below it and one on it.
        below = np.geomspace(LOWEST_STABILITY, self.target * (1 - 1e-9), 120)
        return np.append(below, np.geomspace(self.target, 2 * MAX_STABILITY, 12))

    def survival(self, days: Numbers) -> Numbers:
        return 1 - 1 / self._HORIZON_REVIEWS

    def is_finished(self, stability: Array) -> Array:
        return stability >= self.target

    def is_hopeless(self, learner: Learner, cost: Array) -> Array:
        return cost > self._MOST_REVIEWS * learner.expected_seconds(self.resting_retention)

    def check(self, learner: Learner, new_card_cost: float) -> None:
        if self.is_hopeless(learner, np.array(new_card_cost)):
            message = _(
                "The target stability of {days:g} days is unreachable: with these memory "
                "parameters a card would need over {reviews:,} reviews. Choose a lower target."
            )
            raise UserError(message.format(days=self.target, reviews=self._MOST_REVIEWS))


GOAL = ReachTarget
