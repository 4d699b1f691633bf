"""Implements FSRS-7, from Open Spaced Repetition's srs-benchmark.

Recall is a mix of a slow and a fast forgetting curve. The state is the difficulty, the slow curve's
stability and the fast curve's stability.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Numbers, Single, clamp, power
from ..grades import AGAIN, EASY, GOOD
from ..model import GRADE_AXIS, MAX_STABILITY, Grades, State, by_grade, grade_table
from ..prior import FittableModel, Prior

# fmt: off
_DEFAULTS = (
    0.1104, 2.2395, 3.9221, 11.7841, 6.1686, 0.6457, 3.6807, 1.9795, 0.0, 1.3826, 0.7024, 0.5999,
    0.8146, 0.6398, 1.0, 1.3207, 0.6707, 3.8668, 0.4416, 0.0934, 1.8631, 0.6162, 1.0869, 0.1567,
    0.0801, 0.2421, 0.9464, 0.1433, 0.7145, 0.0, 0.5667, 0.3734, 0.5333, 0.3048,
)
_LOWEST = (
    *[0.0001] * 4, 1, 0.001, 0.1, 0, 0, 0.3, 0.01, 0.1, 0, 0, 1, 0, 0, 0.5, 0.001, 0.001, 0, 0, 1,
    0.01, 0.01, 0.2, 0.5, 0.01, 0.1, 0, 0.1, 0, 0, 0,
)
_HIGHEST = (
    50, 100, 100, 100, 10, 4, 4, 4, 1.2, 3, 1.5, 1, 3.5, 1, 7, 4, 2, 6, 1.5, 1, 5, 1, 7, 0.25, 0.95,
    0.85, 0.99, 1, 1, 0.9, 1.1, 1, 0.6, 0.6,
)
_WIDTHS = (
    1, 1, 1, 1, 0.523, 0.2528, 0.4329, 0.2966, 0.2139, 0.2889, 0.1862, 0.175, 0.3812, 0.3013,
    0.9104, 0.3234, 0.2448, 0.3273, 0.1842, 0.1735, 0.4608, 0.311, 0.864, 0.0418, 0.2596, 0.0798,
    0.0682, 0.1282, 0.1397, 0.1407, 0.1489, 0.2, 0.15, 0.15,
)
# fmt: on
_SLOW_TERMS = slice(7, 15)
_FAST_TERMS = slice(15, 23)
_LEAST_STABILITY = 1e-4
# The fast stability starts at this share of the slow one, and is capped there after a lapse.
_FAST_SHARE = 0.8
_MARGIN = 1e-5  # Recall stays at least this far from 0 and 1.


@dataclass(frozen=True)
class Fsrs7(FittableModel):
    w: tuple[float, ...] = _DEFAULTS

    log_scaled = (False, True, True)
    prior = Prior(
        lowest=_LOWEST,
        highest=_HIGHEST,
        widths=_WIDTHS,
        in_logs=4,
        rising=(slice(4), slice(25, 27)),
    )

    def first_state(self, grade: Grades) -> State:
        slow = by_grade(grade, *self.w[:4])
        return State(clamp(self._first_difficulty(grade), 1, 10), slow, _FAST_SHARE * slow)

    def recall(self, state: State, days: Numbers) -> Array:
        w = self.w
        difficulty, slow, fast = state
        hardness = difficulty - 5
        rate = (w[26] ** (-1 / w[24]) - 1) * np.exp(hardness * (w[32] - 0.3)) / slow
        slow_recall = power(1 + rate * days, -w[24])
        # The slow curve gets `weight` in the mix, and the fast curve gets a weight of 1.
        exponent = w[30] * np.log(slow) + w[29] * np.log(fast) + hardness * (w[31] - 0.5)
        weight = w[28] / w[27] * np.exp(exponent)
        mixed = (self._fast_recall(fast, days) + weight * slow_recall) / (1 + weight)
        return _MARGIN + (1 - 2 * _MARGIN) * mixed

    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        w = self.w
        difficulty, slow, fast = state
        is_lapse = grade == AGAIN
        slow_scale, fast_scale, rise = self._grade_terms.take(grade, axis=-1)
        ease = 11 - difficulty
        fast_recall = self._fast_recall(fast, days)
        slow = _next_stability(slow, w[_SLOW_TERMS], ease * slow_scale, recall, is_lapse)
        fast = _next_stability(fast, w[_FAST_TERMS], ease * fast_scale, fast_recall, is_lapse)
        fast = np.where(is_lapse, np.minimum(fast, _FAST_SHARE * slow), fast)
        rise = np.where(is_lapse, rise * (recall + 0.1), rise)
        difficulty = difficulty + rise * (10 - difficulty)
        difficulty = self._pull_to_easy + 0.99 * difficulty
        return State(
            clamp(difficulty, 1.0, 10.0),
            clamp(slow, _LEAST_STABILITY, MAX_STABILITY),
            clamp(fast, _LEAST_STABILITY, MAX_STABILITY),
        )

    def _first_difficulty(self, grade: Grades) -> Numbers:
        return self.w[4] + 1 - np.exp(self.w[5] * (grade - 1))

    def _fast_recall(self, fast: Array, days: Numbers) -> Array:
        w = self.w
        decay = clamp(w[23] * power(fast, w[33] - 0.3), 0.01, 0.95)
        factor = np.exp(np.minimum(self._fast_base / decay, 60.0)) - 1
        return power(1 + factor / fast * days, -decay)

    @cached_property
    def _fast_base(self) -> Array:
        return np.asarray(-np.log(self.w[25]), Single)

    @cached_property
    def _pull_to_easy(self) -> Array:
        return np.asarray(0.01 * self._first_difficulty(EASY), Single)

    @cached_property
    def _grade_terms(self) -> Array:
        """Returns, by grade, the scale of each stability's growth and of the difficulty's rise."""
        scales = [
            np.exp(gain - 1.5) * by_grade(GRADE_AXIS, 0, hard, 1, easy)
            for gain, *_others, hard, easy in (self.w[_SLOW_TERMS], self.w[_FAST_TERMS])
        ]
        return grade_table(np.array([*scales, self.w[6] * (GOOD - GRADE_AXIS) / 9]))


def _next_stability(
    stability: Array, terms: tuple[float, ...], scale: Array, recall: Array, is_lapse: Array | bool
) -> Array:
    _gain, damping, spacing, kept, kept_power, kept_spacing, _hard, _easy = terms
    forgotten = 1 - recall
    growth = scale * power(stability, -damping) * (np.exp(spacing * forgotten) - 1)
    left = kept * (power(stability + 1, kept_power) - 1) * np.exp(kept_spacing * forgotten)
    return np.where(is_lapse, np.minimum(stability, left), stability * (1 + growth))


MODEL = Fsrs7
