"""Describes a learner: how they remember, how they grade, and how long each answer takes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..json_object import Json
from .answer_times import TimeSpread
from .arrays import Array, Numbers
from .grades import AGAIN, HARD
from .model import MemoryModel, SolvableModel, State
from .models import model_from_json
from .models.fsrs6 import Fsrs6
from .step_options import StepOptions
from .steps import NO_STEPS, ONE_GOOD_STEP, Step, Steps, after_steps

# These are medians and means over Open Spaced Repetition's data set of 10,000 Anki users.
USUAL_FIRST_SHARES = (0.236, 0.103, 0.489, 0.173)
USUAL_FIRST_SECONDS = (34.545, 27.0, 14.16, 6.78)
USUAL_PASS_SHARES = (0.231, 0.626, 0.143)
USUAL_REVIEW_SECONDS = (23.185, 11.81, 7.48, 5.64)
USUAL_LEARNING_STEPS = (ONE_GOOD_STEP, ONE_GOOD_STEP, ONE_GOOD_STEP, NO_STEPS)


class FirstSight(NamedTuple):
    """Describes one way in which a new card's first day can go."""

    share: float
    seconds: float
    grade: int
    steps: Steps
    state: tuple[float, ...]  # This is the memory state at the end of that day.

    @staticmethod
    def of(
        model: MemoryModel, *, share: float, seconds: float, grade: int, steps: Steps
    ) -> "FirstSight":
        state = after_steps(model, model.first_state(grade), steps)
        return FirstSight(share, seconds, grade, steps, tuple(map(float, state)))


class LongStepHabits(NamedTuple):
    """Describes the steps of a learner whose preset has a step of a day or more."""

    options: StepOptions
    # A card that is forgotten during such a learning step goes through the learning steps again,
    # and not through the relearning steps.
    steps_after_lapse: Steps
    lapse_seconds: float


class Branch(NamedTuple):
    """Describes one possible result of a review."""

    chance: Array
    state: State


@dataclass(frozen=True, kw_only=True)
class Learner:
    model: MemoryModel
    first_sights: tuple[FirstSight, ...]
    pass_shares: tuple[float, ...]  # These are the shares of Hard, Good and Easy among passes.
    review_seconds: tuple[float, ...]  # These times are by grade, and include same-day steps.
    relearning_steps: Steps = NO_STEPS
    spread: TimeSpread = TimeSpread()
    long_steps: LongStepHabits | None = None

    @cached_property
    def success_cost(self) -> float:
        return float(np.dot(self.pass_shares, self.review_seconds[1:]))

    @property
    def failure_cost(self) -> float:
        return self.review_seconds[0]

    @property
    def new_card_cost(self) -> float:
        usual = sum(sight.share * sight.seconds for sight in self.first_sights)
        return usual * self.spread.new_card_factor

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

    def under(self, model: MemoryModel) -> "Learner":
        """Returns a learner who grades in the same way, but whose memory follows `model`."""
        if model == self.model:
            return self
        return replace(self, model=model, first_sights=_sights_under(model, self.first_sights))

    def with_costs(self, *, success: float | None, failure: float) -> "Learner":
        scale = 1 if success is None else success / self.success_cost
        passes = (seconds * scale for seconds in self.review_seconds[1:])
        return replace(self, review_seconds=(failure, *passes))

    def expected_seconds(self, recall: Numbers) -> Array:
        return np.add(self.failure_cost, recall * (self.success_cost - self.failure_cost))

    def after_review(self, state: State, *, days: Array, recall: Array, grade: Array) -> State:
        """Returns the state at the end of the review's day, after any relearning steps."""
        after = self.model.after_answer(state, days=days, recall=recall, grade=grade)
        if (lapsed := (grade == AGAIN).nonzero()[0]).size:
            after.put(lapsed, after_steps(self.model, after.at(lapsed), self.relearning_steps))
        return after

    @cached_property
    def while_learning(self) -> "Learner":
        """Returns this learner as they are with a card that is still in long learning steps."""
        assert self.long_steps
        _options, steps, seconds = self.long_steps
        return replace(
            self, relearning_steps=steps, review_seconds=(seconds, *self.review_seconds[1:])
        )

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
                FirstSight(share, seconds, grade, _steps_from_json(steps), tuple(state))
                for share, seconds, grade, steps, state in stored["first_sights"]
            ),
            pass_shares=tuple(stored["pass_shares"]),
            review_seconds=tuple(stored["review_seconds"]),
            relearning_steps=_steps_from_json(stored["relearning_steps"]),
            spread=TimeSpread(**stored["spread"]),
            long_steps=stored["long_steps"] and _long_steps_from_json(*stored["long_steps"]),
        )


@lru_cache(maxsize=32)
def _sights_under(model: MemoryModel, sights: tuple[FirstSight, ...]) -> tuple[FirstSight, ...]:
    return tuple(
        FirstSight.of(model, share=share, seconds=seconds, grade=grade, steps=steps)
        for share, seconds, grade, steps, _state in sights
    )


def _steps_from_json(stored: list[tuple[int, float, float]]) -> Steps:
    return tuple(Step(*step) for step in stored)


def _long_steps_from_json(
    options: list[list[float]], steps: list[tuple[int, float, float]], seconds: float
) -> LongStepHabits:
    return LongStepHabits(StepOptions.from_json(options), _steps_from_json(steps), seconds)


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
    """Returns a learner for whom the first grade decides how a new card's first day goes.

    The default arguments are the population's values.
    """
    by_grade = zip(_normalised(first_shares), first_seconds, learning_steps, strict=True)
    sights = [
        FirstSight.of(model, share=share, seconds=seconds, grade=grade, steps=steps)
        for grade, (share, seconds, steps) in enumerate(by_grade, start=AGAIN)
    ]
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
