"""A learner: how they remember, how they grade, and what each answer costs them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..json_object import Json
from .answer_times import TimeSpread
from .arrays import Array, Numbers
from .model import AGAIN, GRADES, HARD, MemoryModel, SolvableModel, State
from .models import model_from_json
from .models.fsrs6 import Fsrs6

# The mean number of Again, Hard, Good and Easy answers that follow on the same day.
Steps = tuple[float, ...]
NO_STEPS = (0.0, 0.0, 0.0, 0.0)
ONE_GOOD_STEP = (0.0, 0.0, 1.0, 0.0)

_STEP_DAYS = 10 / 1440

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
    state: tuple[float, ...]  # at the end of the day


class Branch(NamedTuple):
    """One way in which a review can go."""

    chance: Array
    state: State


@dataclass(frozen=True, kw_only=True)
class Learner:
    model: MemoryModel
    first_sights: tuple[FirstSight, ...]
    pass_shares: tuple[float, ...]  # Hard, Good and Easy, among passes
    review_seconds: tuple[float, ...]  # by grade, same-day steps included
    relearning_steps: Steps = NO_STEPS
    spread: TimeSpread = TimeSpread()

    @cached_property
    def success_cost(self) -> float:
        return float(np.dot(self.pass_shares, self.review_seconds[1:]))

    @property
    def failure_cost(self) -> float:
        return self.review_seconds[0]

    @property
    def new_card_cost(self) -> float:
        return sum(sight.share * sight.seconds for sight in self.first_sights)

    @property
    def solvable_model(self) -> SolvableModel:
        assert isinstance(self.model, SolvableModel), "the solver needs difficulty and stability"
        return self.model

    @cached_property
    def first_shares(self) -> Array:
        return np.array([sight.share for sight in self.first_sights])

    @cached_property
    def first_states(self) -> State:
        return State(*np.transpose([sight.state for sight in self.first_sights]))

    def with_costs(self, *, success: float | None, failure: float | None) -> "Learner":
        scale = 1 if success is None else success / self.success_cost
        passes = (seconds * scale for seconds in self.review_seconds[1:])
        return replace(self, review_seconds=(failure or self.failure_cost, *passes))

    def expected_seconds(self, recall: Numbers) -> Array:
        return np.add(self.failure_cost, recall * (self.success_cost - self.failure_cost))

    def after_review(self, state: State, *, days: Array, recall: Array, grade: Array) -> State:
        """The state at the end of the review's day."""
        after = self.model.after_answer(state, days=days, recall=recall, grade=grade)
        if (lapsed := (grade == AGAIN).nonzero()[0]).size:
            after.put(lapsed, after_steps(self.model, after.at(lapsed), self.relearning_steps))
        return after

    def branches(self, state: State, recall: Array) -> list[Branch]:
        model = self.solvable_model
        relearned = after_steps(model, model.after_lapse(state, recall), self.relearning_steps)
        passes = [
            Branch(recall * share, model.after_pass(state, recall, grade))
            for grade, share in enumerate(self.pass_shares, start=HARD)
            if share
        ]
        return [Branch(1 - recall, relearned), *passes]

    def to_json(self) -> Json:
        return asdict(self) | {"model": self.model.to_json()}

    @staticmethod
    def from_json(stored: Json) -> "Learner":
        return Learner(
            model=model_from_json(stored["model"]),
            first_sights=tuple(
                FirstSight(share, seconds, grade, tuple(state))
                for share, seconds, grade, state in stored["first_sights"]
            ),
            pass_shares=tuple(stored["pass_shares"]),
            review_seconds=tuple(stored["review_seconds"]),
            relearning_steps=tuple(stored["relearning_steps"]),
            spread=TimeSpread(**stored["spread"]),
        )


def after_steps(model: MemoryModel, state: State, steps: Steps) -> State:
    """Part of a step moves the state part of the way."""
    for grade, count in enumerate(steps, start=AGAIN):
        while count > 0:
            part = min(count, 1)
            stepped = model.next_state(state, days=_STEP_DAYS, grade=grade)
            state = stepped if part == 1 else model.part_way(state, stepped, part)
            count -= part
    return state


def graded_learner(
    model: MemoryModel = Fsrs6(),
    *,
    first_shares: Sequence[float] = USUAL_FIRST_SHARES,
    first_seconds: Sequence[float] = USUAL_FIRST_SECONDS,
    pass_shares: Sequence[float] = USUAL_PASS_SHARES,
    review_seconds: Sequence[float] = USUAL_REVIEW_SECONDS,
    learning_steps: Sequence[Steps] = USUAL_LEARNING_STEPS,
    relearning_steps: Steps = ONE_GOOD_STEP,
    spread: TimeSpread = TimeSpread(),
) -> Learner:
    """A learner whose first grade sets a card's state. The defaults are the population's."""
    sights = []
    for grade, share, seconds, steps in zip(
        GRADES.tolist(), _normalised(first_shares), first_seconds, learning_steps, strict=True
    ):
        state = after_steps(model, model.first_state(grade), steps)
        sights.append(FirstSight(share, seconds, grade, tuple(map(float, state))))
    return Learner(
        model=model,
        first_sights=tuple(sights),
        pass_shares=_normalised(pass_shares),
        review_seconds=tuple(review_seconds),
        relearning_steps=relearning_steps,
        spread=spread,
    )


def _normalised(shares: Sequence[float]) -> tuple[float, ...]:
    return tuple(share / sum(shares) for share in shares)
