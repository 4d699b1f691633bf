"""Implements the SBD memory model, from Open Spaced Repetition's srs-benchmark.

The state is the strength, the last grade minus one, and the number of lapses so far, in which Hard
counts as half a lapse. The benchmark calls the parameters L, H, k, alpha, c, v and q.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Numbers, power
from ..grades import AGAIN
from ..model import GRADE_AXIS, Grades, State, by_grade, clamp_stability, grade_table
from ..prior import FittableModel, Prior

_DEFAULTS = (-2.803101, 1.386926, 1.739235, -1.819954, 0.529839, -0.886052, -1.393709)
_MOST_LAPSES = 50
_LAPSE_COUNT = grade_table(by_grade(GRADE_AXIS, 1, 0.5, 0, 0))
_LAST_GRADE = grade_table(GRADE_AXIS - 1)
_LEAST_DAYS = 1e-30  # This stands in for 0, which has no log.


@dataclass(frozen=True)
class Sbd(FittableModel):
    w: tuple[float, ...] = _DEFAULTS

    log_scaled = (True, False, False)
    prior = Prior(
        lowest=(-20, -20, 0.5, -20, 0, -20, -20),
        highest=(20,) * 7,
        widths=(1.754, 1.2339, 0.5003, 0.546, 0.0989, 1.1685, 0.7778),
        rising=(slice(2),),
    )

    def first_state(self, grade: Grades) -> State:
        strength = np.exp(self.w[0] + self._log_grade_step * (grade - 1))
        zero = np.zeros_like(strength)
        return State(clamp_stability(strength), zero + grade - 1, zero + _LAPSE_COUNT[grade])

    def recall(self, state: State, days: Numbers) -> Array:
        strength, _last, lapses = state
        _low, _high, _k, alpha, c, _v, q = self.w
        decay = np.exp(alpha + c * np.log(math.e**q + lapses))
        return power(1 + self._age(state, days) / strength, -decay)

    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        strength, _last, lapses = state
        lapsed = strength * power(np.maximum(1 - recall, 1e-6), self.w[4])
        strength = np.where(grade == AGAIN, lapsed, strength + self._age(state, days))
        lapses = np.minimum(lapses + _LAPSE_COUNT[grade], _MOST_LAPSES)
        return State(
            clamp_stability(strength), np.zeros_like(strength) + _LAST_GRADE[grade], lapses
        )

    def _age(self, state: State, days: Numbers) -> Array:
        strength, last, _lapses = state
        _low, _high, k, _alpha, _c, v, _q = self.w
        head_start = np.exp(v / k - self._log_grade_step * last / 2) * np.sqrt(strength)
        return power(np.maximum(days, _LEAST_DAYS, dtype=strength.dtype), 1 / k) + head_start

    @property
    def _log_grade_step(self) -> float:
        return (self.w[1] - self.w[0]) / 3


MODEL = Sbd
