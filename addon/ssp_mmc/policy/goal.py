"""What the solver minimises.

A goal turns the choice of an interval t in state s into one equation:

    J(s) = min over t of  price * waiting(t) + survival(t) * E[seconds of the answer + J(next)]

with J = 0 in the states that it calls finished.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.learner import Learner
from ..memory.model import MemoryModel, State

LOWEST_STABILITY = 0.02


class Goal(ABC):
    """Goals are immutable and hashable."""

    resting_retention = 0.9  # at which finished cards are reviewed
    is_priced = False  # whether knowledge can be traded for time

    @classmethod
    @abstractmethod
    def for_preset(cls, target_stability: float, retention: float) -> "Goal": ...

    @staticmethod
    @abstractmethod
    def title() -> str: ...

    @abstractmethod
    def explain(self, is_finished: bool) -> str:
        """Why a card's interval is the best one, in the user's words."""

    @abstractmethod
    def stability_grid(self) -> Array: ...

    @abstractmethod
    def survival(self, days: Numbers) -> Numbers:
        """The chance that the card still matters at its next review."""

    def prices(self, learner: Learner) -> Array:
        """Rising prices to solve for, in seconds per unit of `waiting`."""
        return np.ones(1)

    def waiting(self, model: MemoryModel, state: State, days: Array) -> Numbers:
        return 0.0

    def is_finished(self, stability: Array) -> Array:
        return np.zeros(stability.shape, bool)

    def is_hopeless(self, learner: Learner, cost: Array) -> Array:
        """States in which the least cost is no guide, so that they rest instead of thrashing."""
        return np.zeros(cost.shape, bool)

    def check(self, learner: Learner, new_card_cost: float) -> None:  # noqa: B027
        """Raises if the goal is out of this learner's reach."""
