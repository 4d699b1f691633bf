"""A learner: how they remember, how they grade, and what each answer costs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Array, Numbers
from .fsrs import Fsrs
from .model import AGAIN, GRADES, HARD, MemoryModel, State
from .pace import PaceSpread

# The mean number of Again, Hard, Good and Easy answers that follow on the same day.
Steps = tuple[float, ...]
NO_STEPS = (0.0, 0.0, 0.0, 0.0)
ONE_GOOD_STEP = (0.0, 0.0, 1.0, 0.0)

# Medians and means over Open Spaced Repetition's data set of 10,000 Anki users.
USUAL_FIRST_SHARES = (0.236, 0.103, 0.489, 0.173)
USUAL_FIRST_SECONDS = (34.545, 27.0, 14.16, 6.78)
USUAL_PASS_SHARES = (0.231, 0.626, 0.143)
USUAL_REVIEW_SECONDS = (23.185, 11.81, 7.48, 5.64)
USUAL_LEARNING_STEPS = (ONE_GOOD_STEP, ONE_GOOD_STEP, ONE_GOOD_STEP, NO_STEPS)


class FirstSight(NamedTuple):
    """One way in which a new card's first day can go."""

    share: float
    seconds: float
    grade: int
    difficulty: float
    stability: float


class Branch(NamedTuple):
    """One way in which a review can go."""

    chance: Numbers
    state: State


@dataclass(frozen=True)
class Learner:
    model: MemoryModel
    first_sights: tuple[FirstSight, ...]
    pass_shares: tuple[float, ...]  # Hard, Good and Easy, among passes
    review_seconds: tuple[float, ...]  # by grade, same-day steps included
    relearning_steps: Steps = NO_STEPS
    spread: PaceSpread = PaceSpread()

    @cached_property
    def success_cost(self) -> float:
        return float(np.dot(self.pass_shares, self.review_seconds[1:]))

    @property
    def failure_cost(self) -> float:
        return self.review_seconds[0]

    @property
    def new_card_cost(self) -> float:
        return sum(sight.share * sight.seconds for sight in self.first_sights)

    @cached_property
    def first_columns(self) -> dict[str, Array]:
        return dict(zip(FirstSight._fields, np.transpose(self.first_sights), strict=True))

    def with_costs(self, success: float | None, failure: float | None) -> "Learner":
        scale = 1 if success is None else success / self.success_cost
        passes = (seconds * scale for seconds in self.review_seconds[1:])
        return replace(self, review_seconds=(failure or self.failure_cost, *passes))

    def expected_seconds(self, recall: Numbers) -> Numbers:
        return self.failure_cost + recall * (self.success_cost - self.failure_cost)

    def after_relearning(self, state: State, recall: Numbers) -> State:
        return after_steps(self.model, self.model.after_lapse(state, recall), self.relearning_steps)

    def after_review(self, state: State, recall: Array, grade: Array) -> State:
        """The state at the end of the review's day."""
        after = self.model.after_pass(state, recall, grade)
        lapsed = (grade == AGAIN).nonzero()[0]
        after.put(lapsed, self.after_relearning(state.at(lapsed), recall[lapsed]))
        return after

    def branches(self, state: State, recall: Numbers) -> list[Branch]:
        passes = [
            Branch(recall * share, self.model.after_pass(state, recall, grade))
            for grade, share in enumerate(self.pass_shares, start=HARD)
            if share
        ]
        return [Branch(1 - recall, self.after_relearning(state, recall)), *passes]


def after_steps(model: MemoryModel, state: State, steps: Steps) -> State:
    """Part of a step moves the state part of the way."""
    for grade, count in enumerate(steps, start=AGAIN):
        while count > 0:
            part = min(count, 1)
            stepped = model.after_step(state, grade)
            state = stepped if part == 1 else _part_way(state, stepped, part)
            count -= part
    return state


def _part_way(start: State, end: State, part: float) -> State:
    return State(
        start.difficulty + part * (end.difficulty - start.difficulty),
        start.stability * (end.stability / start.stability) ** part,
    )


def graded_learner(
    model: MemoryModel = Fsrs(),
    *,
    first_shares: Sequence[float] = USUAL_FIRST_SHARES,
    first_seconds: Sequence[float] = USUAL_FIRST_SECONDS,
    pass_shares: Sequence[float] = USUAL_PASS_SHARES,
    review_seconds: Sequence[float] = USUAL_REVIEW_SECONDS,
    learning_steps: Sequence[Steps] = USUAL_LEARNING_STEPS,
    relearning_steps: Steps = ONE_GOOD_STEP,
    spread: PaceSpread = PaceSpread(),
) -> Learner:
    """A learner whose first grade sets a card's state. The defaults are the population's."""
    sights = []
    for grade, share, seconds, steps in zip(
        GRADES.tolist(), _normalised(first_shares), first_seconds, learning_steps, strict=True
    ):
        state = after_steps(model, model.first_state(grade), steps)
        sights.append(FirstSight(share, seconds, grade, *map(float, state)))
    return Learner(
        model,
        tuple(sights),
        _normalised(pass_shares),
        tuple(review_seconds),
        relearning_steps,
        spread,
    )


def _normalised(shares: Sequence[float]) -> tuple[float, ...]:
    return tuple(share / sum(shares) for share in shares)
