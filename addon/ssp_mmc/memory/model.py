"""Defines the interface of a memory model.

`MemoryModel` is enough to replay a log, to simulate and to score predictions. `SolvableModel` adds
what the solver needs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from .arrays import Array, Numbers, Rows, Single, clamp, power
from .grades import AGAIN, EASY, GOOD, HARD

GRADES = np.array([AGAIN, HARD, GOOD, EASY])
GRADE_AXIS = np.arange(EASY + 1)
MIN_STABILITY = 0.001
MAX_STABILITY = 36500.0
MAX_INTERVAL = 36500

Grades = Array | int

_BISECTIONS = 24
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
# These (node, weight) pairs integrate a forgetting curve by Gauss-Legendre quadrature. The nodes
# are in the square root of time, because the curve bends most at its start.
QUADRATURE = tuple(zip(((_NODES + 1) / 2).tolist(), _WEIGHTS.tolist(), strict=True))
_ROOTS, _ROOT_WEIGHTS = np.array(QUADRATURE, Single).T


class State(tuple[Array, ...]):
    """Holds the memory state of some cards, as one array for each of a model's variables.

    The cards are on the last axis. Only the model that made a state knows what its variables mean.
    """

    def __new__(cls, *variables: Numbers) -> "State":
        return tuple.__new__(cls, map(np.asarray, variables))

    def __getnewargs__(self) -> tuple[Array, ...]:
        return tuple(self)

    def at(self, rows: Rows) -> "State":
        return State(*[variable.T[rows].T for variable in self])

    def put(self, rows: Rows, state: "State") -> None:
        for variable, values in zip(self, state, strict=True):
            variable.T[rows] = values.T

    def single(self) -> "State":
        return State(*[variable.astype(Single) for variable in self])

    def blank(self, count: int) -> "State":
        """Returns a state with the same variables for `count` cards, filled with NaN."""
        return State(*np.full((len(self), count), np.nan))

    @staticmethod
    def joined(states: Iterable["State"]) -> "State":
        return State(*map(np.concatenate, zip(*states, strict=True)))


def clamp_stability(stability: Numbers) -> Array:
    return clamp(stability, MIN_STABILITY, MAX_STABILITY)


@dataclass(frozen=True)
class MemoryModel(ABC):
    """Predicts recall, and how each answer changes a card's memory state.

    Every method broadcasts over arrays. Days may be fractional, and a gap of less than one day
    means that both answers were given on the same day. A state in single precision must stay so,
    or simulations slow down. So constants are Python floats, or come from `grade_table`.
    """

    # This says which variables of the state `part_way` interpolates on a log scale.
    log_scaled: ClassVar[tuple[bool, ...]]

    @abstractmethod
    def first_state(self, grade: Grades) -> State: ...

    @abstractmethod
    def recall(self, state: State, days: Numbers) -> Array: ...

    @abstractmethod
    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        """Does the same as `next_state`, for a caller that has already computed the recall."""

    def next_state(self, state: State, *, days: Numbers, grade: Grades) -> State:
        return self.after_answer(state, days=days, recall=self.recall(state, days), grade=grade)

    def recalled_days(self, state: State, days: Numbers) -> Array:
        """Returns the area under the forgetting curve, from the answer to `days` after it."""
        days, _ = np.broadcast_arrays(days, state[0])
        recalls = self.recall(state, np.multiply.outer(_ROOTS**2, days))
        return days * np.einsum("n,n...->...", _ROOTS * _ROOT_WEIGHTS, recalls)

    def days_until(self, state: State, recall: Numbers) -> Array:
        """Finds by bisection the days until recall falls to `recall`, up to `MAX_STABILITY`."""
        step = np.log(MAX_STABILITY / MIN_STABILITY) / 2
        log_days = np.array(np.log(MIN_STABILITY) + step)
        for _ in range(_BISECTIONS):
            step /= 2
            is_later = self.recall(state, np.exp(log_days)) > recall
            log_days = log_days + np.where(is_later, step, -step)
        return np.exp(log_days)

    def stability(self, state: State) -> Array:
        """Returns the days until recall falls to 90%."""
        return self.days_until(state, 0.9)

    def similarity_key(self, state: State) -> Array:
        """Returns a sort key that puts cards with a similar future close together.

        The simulator expects keys below 1,600.
        """
        return 100 * self.recall(state, 30)

    def part_way(self, start: State, end: State, part: float) -> State:
        variables = zip(start, end, self.log_scaled, strict=True)
        return State(
            *(
                old * power(new / old, part) if is_log else old + part * (new - old)
                for old, new, is_log in variables
            )
        )

    def to_json(self) -> dict[str, object]:
        """Returns the form that `models.model_from_json` reads."""
        return {"kind": type(self).__module__.rpartition(".")[2], **asdict(self)}


@dataclass(frozen=True)
class SolvableModel(MemoryModel):
    """The solver needs this kind of model, whose state is a difficulty and a stability.

    Recall must not depend on the difficulty. The next difficulty may depend only on the present
    difficulty and the grade, which lets the solver interpolate its two axes one after the other.
    """

    log_scaled = (False, True)

    @abstractmethod
    def difficulty_grid(self) -> Array:
        """Returns difficulties in rising order, close enough together to interpolate between."""

    @abstractmethod
    def after_pass(self, state: State, recall: Array, grade: Grades) -> State: ...

    @abstractmethod
    def after_lapse(self, state: State, recall: Array) -> State: ...

    @abstractmethod
    def after_step(self, state: State, grade: Grades) -> State:
        """Returns the state after another answer on the same day."""

    def stability(self, state: State) -> Array:
        _difficulty, stability = state
        return stability

    def similarity_key(self, state: State) -> Array:
        difficulty, stability = state
        return 5 * np.log(stability) + 100 * np.rint(1.5 * difficulty)

    def next_state(self, state: State, *, days: Numbers, grade: Grades) -> State:
        if (np.asarray(days) < 1).all():
            return self.after_step(state, grade)
        return super().next_state(state, days=days, grade=grade)

    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        """Unlike the other methods, this needs an entry for each card in `days` and `grade`."""
        grades = np.asarray(grade)
        after = self.after_pass(state, recall, grades)
        if (lapsed := (grades == AGAIN).nonzero()[0]).size:
            after.put(lapsed, self.after_lapse(state.at(lapsed), recall.take(lapsed, axis=-1)))
        if (repeated := (np.asarray(days) < 1).nonzero()[0]).size:
            after.put(repeated, self.after_step(state.at(repeated), grades[repeated]))
        return after


def state_with_stability(stability: Numbers) -> State:
    """Returns a state without a difficulty, which is enough for a `SolvableModel`'s recall."""
    return State(np.nan, stability)


def grade_table(values: Numbers) -> Array:
    """Returns values that were computed for `GRADE_AXIS`, as a table for `take(grade, axis=-1)`."""
    return np.asarray(values, Single)


def by_grade(grade: Grades, again: float, hard: float, good: float, easy: float) -> Array:
    passed = np.where(grade == HARD, hard, np.where(grade == GOOD, good, easy))
    return np.where(grade <= AGAIN, again, passed)
