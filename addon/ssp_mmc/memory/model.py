"""What replay, the simulator and scoring need from a memory model, and what the solver adds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from .arrays import Array, Numbers, Rows, clamp

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4
GRADES = np.array([AGAIN, HARD, GOOD, EASY])
MIN_STABILITY = 0.001
MAX_STABILITY = 36500.0
MAX_INTERVAL = 36500

Grades = Array | int

_BISECTIONS = 24
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
# Gauss-Legendre in the square root of time, as a forgetting curve bends most at its start.
QUADRATURE = tuple(zip(((_NODES + 1) / 2).tolist(), _WEIGHTS.tolist(), strict=True))


class State(tuple[Array, ...]):
    """A model's variables, each with the cards on its last axis. Only that model reads them."""

    def __new__(cls, *variables: Numbers) -> "State":
        return super().__new__(cls, map(np.asarray, variables))

    def __getnewargs__(self) -> tuple[Array, ...]:
        return tuple(self)

    def at(self, rows: Rows) -> "State":
        return State(*(variable.T[rows].T for variable in self))

    def put(self, rows: Rows, state: "State") -> None:
        for variable, values in zip(self, state, strict=True):
            variable.T[rows] = values.T

    def blank(self, count: int) -> "State":
        """For so many cards of which nothing is known."""
        return State(*np.full((len(self), count), np.nan))

    @staticmethod
    def joined(states: Iterable["State"]) -> "State":
        return State(*map(np.concatenate, zip(*states, strict=True)))


def bounded(stability: Numbers) -> Array:
    return clamp(stability, MIN_STABILITY, MAX_STABILITY)


@dataclass(frozen=True)
class MemoryModel(ABC):
    """Every method broadcasts. Days may be fractional, and less than one means the same day."""

    log_scaled: ClassVar[tuple[bool, ...]]  # for each variable of the state

    @abstractmethod
    def first_state(self, grade: Grades) -> State: ...

    @abstractmethod
    def recall(self, state: State, days: Numbers) -> Array: ...

    @abstractmethod
    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        """`next_state`, for a caller that has the recall at hand."""

    def next_state(self, state: State, *, days: Numbers, grade: Grades) -> State:
        return self.after_answer(state, days=days, recall=self.recall(state, days), grade=grade)

    def recalled_days(self, state: State, days: Numbers) -> Array:
        """The area under the forgetting curve from the answer to `days` after it."""
        parts = (weight * root * self.recall(state, days * root**2) for root, weight in QUADRATURE)
        return days * sum(parts, np.zeros(()))

    def days_until(self, state: State, recall: Numbers) -> Array:
        """Found by bisection, to at most the longest interval."""
        step = np.log(MAX_STABILITY / MIN_STABILITY) / 2
        log_days = np.array(np.log(MIN_STABILITY) + step)
        for _ in range(_BISECTIONS):
            step /= 2
            is_later = self.recall(state, np.exp(log_days)) > recall
            log_days = log_days + np.where(is_later, step, -step)
        return np.exp(log_days)

    def stability(self, state: State) -> Array:
        """The days until recall falls to 90%."""
        return self.days_until(state, 0.9)

    def likeness(self, state: State) -> Array:
        """Numbers below 1,600 that are close for cards with a similar future."""
        return 100 * self.recall(state, 30)

    def part_way(self, start: State, end: State, part: float) -> State:
        variables = zip(start, end, self.log_scaled, strict=True)
        return State(
            *(
                old * (new / old) ** part if is_log else old + part * (new - old)
                for old, new, is_log in variables
            )
        )

    def to_json(self) -> dict[str, object]:
        """`models.model_from_json` reads it."""
        return {"kind": type(self).__module__.rpartition(".")[2], **asdict(self)}


@dataclass(frozen=True)
class SolvableModel(MemoryModel):
    """Its state is difficulty and stability, and recall depends on stability alone.

    The next difficulty may depend on the difficulty and the grade only, which lets the solver
    interpolate its two axes one after the other.
    """

    log_scaled = (False, True)

    @abstractmethod
    def difficulty_grid(self) -> Array:
        """Rising difficulties, close enough together to interpolate between."""

    @abstractmethod
    def after_pass(self, state: State, recall: Array, grade: Grades) -> State: ...

    @abstractmethod
    def after_lapse(self, state: State, recall: Array) -> State: ...

    @abstractmethod
    def after_step(self, state: State, grade: Grades) -> State:
        """The state after another answer on the same day."""

    def stability(self, state: State) -> Array:
        _difficulty, stability = state
        return stability

    def likeness(self, state: State) -> Array:
        difficulty, stability = state
        return 5 * np.log(stability) + 100 * np.rint(1.5 * difficulty)

    def next_state(self, state: State, *, days: Numbers, grade: Grades) -> State:
        if np.max(days, initial=0) < 1:
            return self.after_step(state, grade)
        return super().next_state(state, days=days, grade=grade)

    def after_answer(self, state: State, *, days: Numbers, recall: Array, grade: Grades) -> State:
        """`days` and `grade` have an entry for each card."""
        grades = np.asarray(grade)
        after = self.after_pass(state, recall, grades)
        if (lapsed := (grades == AGAIN).nonzero()[0]).size:
            after.put(lapsed, self.after_lapse(state.at(lapsed), recall.take(lapsed, axis=-1)))
        if (repeated := (np.asarray(days) < 1).nonzero()[0]).size:
            after.put(repeated, self.after_step(state.at(repeated), grades[repeated]))
        return after


def of_stability(stability: Numbers) -> State:
    """For the forgetting curve of a `SolvableModel`, in which difficulty plays no part."""
    return State(np.nan, stability)


def by_grade(grade: Grades, again: float, hard: float, good: float, easy: float) -> Array:
    passed = np.where(grade == HARD, hard, np.where(grade == GOOD, good, easy))
    return np.where(grade <= AGAIN, again, passed)
