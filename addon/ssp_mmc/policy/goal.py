"""Defines the interface of a goal, which says what the solver minimises.

A goal turns the choice of an interval t in state s into one equation:

    J(s) = min over t of  price * waiting(t) + survival(t) * E[seconds of the answer + J(next)]

J(s) is the least expected cost from state s. It is 0 in the states that the goal calls finished.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.learner import Learner
from ..memory.model import MemoryModel, State

LOWEST_STABILITY = 0.02


class Goal(ABC):
    """Goals are immutable and hashable."""

    resting_retention = 0.9  # Finished and hopeless cards are reviewed at this retention.
    is_priced = False  # This is true if the goal has a price that trades knowledge for time.

    @classmethod
    @abstractmethod
    def for_preset(cls, target_stability: float, retention: float) -> "Goal": ...

    @staticmethod
    @abstractmethod
    def title() -> str: ...

    @abstractmethod
    def explain(self, is_finished: bool) -> str:
        """Returns a sentence that tells the user why a card's interval is the best one."""

    @abstractmethod
    def stability_grid(self) -> Array: ...

    @abstractmethod
    def survival(self, days: Numbers) -> Numbers:
        """Returns the chance that a card still matters at its next review, `days` from now."""

    def prices(self, learner: Learner) -> Array:
        """Returns the prices to solve for, in rising order and in seconds per unit of `waiting`."""
        return np.ones(1)

    def waiting(self, model: MemoryModel, state: State, days: Array) -> Numbers:
        """Returns what is lost by waiting `days` for the next review, before it is priced."""
        return 0.0

    def is_finished(self, stability: Array) -> Array:
        return np.zeros(stability.shape, bool)

    def is_hopeless(self, learner: Learner, cost: Array) -> Array:
        """Marks the states whose least cost is so high that it is no guide to an interval.

        Such cards are reviewed at `resting_retention`, instead of coming back every day.
        """
        return np.zeros(cost.shape, bool)

    def check(self, learner: Learner, new_card_cost: float) -> None:  # noqa: B027
        """Raises if the goal is out of this learner's reach."""
