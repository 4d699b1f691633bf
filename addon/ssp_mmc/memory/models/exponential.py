"""Implements the exponential memory model of the SSP-MMC paper.

See Ye, Su and Cao, KDD 2022, doi:10.1145/3534678.3539081.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Numbers
from ..model import Grades, SolvableModel, State, clamp_stability

STABILITY_PER_HALF_LIFE = -math.log2(0.9)
_DECAY = -math.log(0.9)
_HARDEST = 18


@dataclass(frozen=True)
class Exponential(SolvableModel):
    def difficulty_grid(self) -> Array:
        return np.arange(1.0, _HARDEST + 1)

    def recall(self, state: State, days: Numbers) -> Array:
        return np.exp(-_DECAY * days / self.stability(state))

    def days_until(self, state: State, recall: Numbers) -> Array:
        return -np.log(recall) / _DECAY * self.stability(state)

    def recalled_days(self, state: State, days: Numbers) -> Array:
        return (1 - self.recall(state, days)) * self.stability(state) / _DECAY

    def first_sight(self, difficulty: Numbers) -> State:
        half_life = -1 / np.log2(np.maximum(0.925 - 0.05 * difficulty, 0.025))
        return _state(difficulty, half_life)

    def first_state(self, grade: Grades) -> State:
        """Guesses the difficulty from the first grade, as a review log has nothing better.

        In the paper, each word's difficulty is known in advance.
        """
        return self.first_sight(13.0 - 3 * grade)

    def after_pass(self, state: State, recall: Array, grade: Grades) -> State:
        difficulty, stability = state
        half_life = stability / STABILITY_PER_HALF_LIFE
        growth = math.exp(3.81) * difficulty**-0.534 * half_life**-0.127 * (1 - recall) ** 0.97
        return _state(difficulty.copy(), half_life * (1 + growth))

    def after_lapse(self, state: State, recall: Array) -> State:
        difficulty, stability = state
        half_life = stability / STABILITY_PER_HALF_LIFE
        surprise = np.maximum(1 - recall, 1e-9) ** -0.227
        left = math.exp(-0.041) * difficulty**-0.041 * half_life**0.377 * surprise
        return _state(np.minimum(difficulty + 2, _HARDEST), left)

    def after_step(self, state: State, grade: Grades) -> State:
        return state


def _state(difficulty: Numbers, half_life: Numbers) -> State:
    return State(difficulty, clamp_stability(half_life * STABILITY_PER_HALF_LIFE))


MODEL = Exponential
