"""What replay, solver, simulator and reviewer need from a memory model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from .arrays import Array, Numbers, clamp

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4
GRADES = np.array([AGAIN, HARD, GOOD, EASY])
MIN_STABILITY = 0.001
MAX_STABILITY = 36500.0
MAX_INTERVAL = 36500


class State(NamedTuple):
    difficulty: Numbers
    stability: Numbers  # days until recall falls to 90%

    def at(self, rows: Numbers) -> "State":
        return State(self.difficulty[rows], self.stability[rows])

    def put(self, rows: Numbers, state: "State") -> None:
        self.difficulty[rows], self.stability[rows] = state

    def copy(self) -> "State":
        return State(self.difficulty.copy(), self.stability.copy())

    @staticmethod
    def unknown(count: int) -> "State":
        return State(np.full(count, np.nan), np.full(count, np.nan))


def bounded(stability: Numbers) -> Numbers:
    return clamp(stability, MIN_STABILITY, MAX_STABILITY)


class MemoryModel(ABC):
    """Every method broadcasts. Models are immutable and hashable.

    The next difficulty may depend on the difficulty and the grade only, which lets the solver
    interpolate its two axes one after the other.
    """

    @abstractmethod
    def difficulty_grid(self) -> Array:
        """Rising difficulties, close enough together to interpolate between."""

    @abstractmethod
    def recall(self, days: Numbers, stability: Numbers) -> Numbers: ...

    @abstractmethod
    def days_until(self, recall: Numbers, stability: Numbers) -> Numbers: ...

    @abstractmethod
    def recalled_days(self, days: Numbers, stability: Numbers) -> Numbers:
        """The area under the forgetting curve from the review to `days` after it."""

    @abstractmethod
    def first_state(self, grade: Numbers) -> State: ...

    @abstractmethod
    def after_pass(self, state: State, recall: Numbers, grade: Numbers) -> State: ...

    @abstractmethod
    def after_lapse(self, state: State, recall: Numbers) -> State: ...

    @abstractmethod
    def after_step(self, state: State, grade: Numbers) -> State:
        """The state after another answer on the same day."""

    def next_state(self, state: State, days: Numbers, grade: Numbers) -> State:
        """For arrays of one shape."""
        repeated = (days == 0).nonzero()
        if repeated[0].size == days.size:
            return self.after_step(state, grade)
        recall = self.recall(days, state.stability)
        after = self.after_pass(state, recall, grade)
        lapsed = (grade == AGAIN).nonzero()
        if lapsed[0].size:
            after.put(lapsed, self.after_lapse(state.at(lapsed), recall[lapsed]))
        if repeated[0].size:
            after.put(repeated, self.after_step(state.at(repeated), grade[repeated]))
        return after
