"""Implements FSRS-6, the model behind the memory states that Anki shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import UserError
from ...translation import _
from ..arrays import Array, Numbers, clamp, power
from ..grades import AGAIN, EASY, GOOD, HARD
from ..model import GRADE_AXIS, Grades, SolvableModel, State, by_grade, clamp_stability, grade_table
from ..prior import FittableModel, Prior

# fmt: off
DEFAULT_PARAMETERS = (
    0.212, 1.2931, 2.3065, 8.2956, 6.4133, 0.8334, 3.0194, 0.001, 1.8722, 0.1666, 0.796,
    1.4835, 0.0614, 0.2629, 1.6483, 0.6014, 1.8729, 0.5425, 0.0912, 0.0658, 0.1542,
)
_LOWEST = (*[0.001] * 4, 1, *[0.001] * 3, 0, 0, *[0.001] * 4, 0, 0, 1, 0, 0, 0, 0.1)
_HIGHEST = (*[100] * 4, 10, 4, 4, 0.75, 4.5, 0.8, 3.5, 5, 0.25, 0.9, 4, 1, 6, 2, 2, 0.8, 0.8)
_WIDTHS = (
    *[1.5] * 4, 0.57, 0.28, 0.6, 0.12, 0.39, 0.18, 0.33, 0.3, 0.09, 0.16, 0.57, 0.25, 1.03, 0.31,
    0.32, 0.14, 0.27,
)
# fmt: on


def complete_parameters(given: Sequence[float]) -> tuple[float, ...]:
    """Converts FSRS 4.5, 5 or 6 parameters to the 21 that Anki uses. Empty means the defaults."""
    w = list(given or DEFAULT_PARAMETERS)
    if len(w) not in (17, 19, 21) or not all(map(math.isfinite, w)):
        raise UserError(_("FSRS parameters must be 17, 19 or 21 finite numbers."))
    if len(w) == 17:
        w[4:7] = w[4] + 2 * w[5], math.log1p(3 * max(w[5], 0)) / 3, w[6] + 0.5
        w += [0, 0]
    if len(w) == 19:
        w += [0, 0.5]
    return tuple(np.clip(w, _LOWEST, _HIGHEST).tolist())


@dataclass(frozen=True)
class Fsrs6(FittableModel, SolvableModel):
    w: tuple[float, ...] = DEFAULT_PARAMETERS
    # Before Anki 26.08, answering Hard on a same-day step can lower the stability.
    hard_step_can_lower: bool = False

    prior = Prior(
        lowest=_LOWEST,
        highest=_HIGHEST,
        widths=_WIDTHS,
        in_logs=4,
        rising=(slice(4),),
        same_day_weight=0,  # FSRS-6 does not model forgetting within a day.
    )

    @property
    def has_same_day_formula(self) -> bool:
        """Returns whether Anki lets these parameters bring a card back on the same day."""
        return self.w[17] > 0 and self.w[18] > 0

    def difficulty_grid(self) -> Array:
        # Stability grows in proportion to 11 - difficulty, so the grid is finer at the hard end.
        return 11 - np.geomspace(10, 1, 16)

    def recall(self, state: State, days: Numbers) -> Array:
        return power(1 + self._curve_factor * days / self.stability(state), -self.w[20])

    def days_until(self, state: State, recall: Numbers) -> Array:
        return self.stability(state) * self._stabilities_until(recall)

    def recalled_days(self, state: State, days: Numbers) -> Array:
        scale = self.stability(state) / self._curve_factor
        exponent = 1 - self.w[20]
        return scale * (power(1 + days / scale, exponent) - 1) / exponent

    def first_state(self, grade: Grades) -> State:
        return State(clamp(self._first_difficulty(grade), 1, 10), by_grade(grade, *self.w[:4]))

    def after_pass(self, state: State, recall: Array, grade: Grades) -> State:
        difficulty, stability = state
        growth = (11 - difficulty) * power(stability, -self.w[9]) * self._forgetting_gain(recall)
        grown = stability * (1 + growth * self._pass_scale.take(grade, axis=-1))
        return State(self._next_difficulty(difficulty, grade), clamp_stability(grown))

    def after_lapse(self, state: State, recall: Array) -> State:
        difficulty, stability = state
        w = self.w
        left = w[11] * power(difficulty, -w[12]) * (power(stability + 1, w[13]) - 1)
        left = np.minimum(
            left * np.exp(w[14] * (1 - recall)), stability / math.e ** (w[17] * w[18])
        )
        again = np.full(difficulty.shape[-1:], AGAIN)
        return State(self._next_difficulty(difficulty, again), clamp_stability(left))

    def after_step(self, state: State, grade: Grades) -> State:
        difficulty, stability = state
        scale, least = self._step_terms
        growth = scale.take(grade, axis=-1) * power(stability, -self.w[19])
        growth = np.maximum(growth, least[grade])
        return State(self._next_difficulty(difficulty, grade), clamp_stability(stability * growth))

    def state_from_sm2(self, *, interval: Array, ease: Array, retention: float) -> State:
        """Guesses the state from an SM-2 interval and ease, for a card whose history is missing."""
        stability = clamp_stability(interval / self._stabilities_until(retention))
        growth = self._pass_scale[GOOD] * stability ** -self.w[9] * self._forgetting_gain(retention)
        return State(clamp(11 - (ease - 1) / growth, 1, 10), stability)

    def _stabilities_until(self, recall: Numbers) -> Numbers:
        return (recall ** (-1 / self.w[20]) - 1) / self._curve_factor

    def _forgetting_gain(self, recall: Numbers) -> Numbers:
        return np.exp(self.w[10] * (1 - recall)) - 1

    def _first_difficulty(self, grade: Grades) -> Numbers:
        return self.w[4] + 1 - np.exp(self.w[5] * (grade - 1))

    def _next_difficulty(self, difficulty: Array, grade: Grades) -> Array:
        slope, offset = self._difficulty_terms.take(grade, axis=-1)
        return clamp(difficulty * slope + offset, 1.0, 10.0)

    @cached_property
    def _curve_factor(self) -> float:
        return 0.9 ** (-1 / self.w[20]) - 1

    @cached_property
    def _pass_scale(self) -> Array:
        return grade_table(np.exp(self.w[8]) * by_grade(GRADE_AXIS, 0, self.w[15], 1, self.w[16]))

    @cached_property
    def _difficulty_terms(self) -> Array:
        """Returns the slope and offset, by grade, that turn a difficulty into the next one.

        FSRS applies a damped change for the grade, and then a pull towards the first difficulty of
        Easy. Together these are linear in the difficulty.
        """
        step = self.w[6] * (GRADE_AXIS - GOOD) / 9
        kept = 1 - self.w[7]
        offset = self.w[7] * self._first_difficulty(EASY) - kept * 10 * step
        return grade_table(np.array([kept * (1 + step), offset]))

    @cached_property
    def _step_terms(self) -> tuple[Array, Array]:
        never_lowers = (GOOD if self.hard_step_can_lower else HARD) <= GRADE_AXIS
        scale = np.exp(self.w[17] * (GRADE_AXIS - GOOD + self.w[18]))
        return grade_table(scale), grade_table(never_lowers)


@dataclass(frozen=True)
class Fsrs6MissingLapses(Fsrs6):
    """This is what Anki believes about a user who presses Hard whenever they forget."""

    def first_state(self, grade: Grades) -> State:
        return super().first_state(np.maximum(grade, HARD))

    def after_lapse(self, state: State, recall: Array) -> State:
        return self.after_pass(state, recall, np.full(recall.shape[-1:], HARD))

    def after_step(self, state: State, grade: Grades) -> State:
        return super().after_step(state, np.maximum(grade, HARD))


MODEL = Fsrs6
