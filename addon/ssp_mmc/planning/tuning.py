"""From a learner and their settings to the calibrated policy that schedules their cards."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..memory.arrays import Array, Numbers
from ..memory.fsrs import Fsrs
from ..memory.learner import FirstSight, Learner
from ..memory.model import State
from ..memory.pace import AnswerTimes, PaceSpread
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve, solve_among
from ..simulation.by_memory import SspMmc
from ..simulation.deck import Deck
from ..simulation.outcome import Score
from ..simulation.simulator import simulate
from .calibration import Calibration, match_knowledge, match_minutes
from .problem import Baseline, Problem
from .settings import Settings

_BALANCE_RANGE = 8.0  # each end of the control multiplies or divides the price by this


@dataclass(frozen=True)
class Tuning:
    problem: Problem
    matrix: PolicyMatrix
    today: Score  # under the baseline
    matched: Calibration  # to the baseline's knowledge
    chosen: Calibration  # after the user's control or budget
    times: AnswerTimes = AnswerTimes()

    @property
    def learner(self) -> Learner:
        return self.problem.learner

    @property
    def parameters(self) -> tuple[float, ...]:
        """Real cards always follow FSRS."""
        assert isinstance(self.learner.model, Fsrs)
        return self.learner.model.w

    @cached_property
    def scheduler(self) -> SspMmc:
        return self.problem.scheduler(self.matrix, self.chosen.price)

    def interval(self, state: State, price: Numbers | None = None) -> Array:
        """Whole days, before fuzz. Without a price, for a card of the usual pace and priority."""
        days = self.scheduler.days(state, self.chosen.price if price is None else price)
        return self.problem.bounds.whole_days(days)

    def cost_of_review_after(self, state: State, days: Numbers, price: Numbers) -> Array:
        """The solver's objective for one chosen interval, with the policy followed from then on."""
        learner = self.learner
        goal = self.problem.goal
        recall = learner.model.recall(days, state.stability)
        ahead = sum(
            b.chance * self.matrix.cost(b.state, price) for b in learner.branches(state, recall)
        )
        answering = goal.survival(days) * (learner.expected_seconds(recall) + ahead)
        return price * goal.waiting(learner.model, days, state.stability) + answering

    def seconds_to_mastery(self, state: State) -> Array:
        """For a card of the usual pace under this policy; infinite if it never gets there."""
        seconds = self._mastery.cost(state)
        return np.where(self.problem.mastery.is_hopeless(self.learner, seconds), np.inf, seconds)

    @cached_property
    def _mastery(self) -> PolicyMatrix:
        goal = self.problem.mastery
        axes = np.meshgrid(self.matrix.difficulties, goal.stability_grid(), indexing="ij")
        return solve_among(self.learner, goal, self.interval(State(*axes))[..., None], np.ones(1))

    def to_json(self) -> dict[str, Any]:
        parts = {"matched": self.matched, "chosen": self.chosen, "times": self.times}
        return {
            "learner": asdict(self.problem.measured),
            **{name: asdict(part) for name, part in parts.items()},  # type: ignore[call-overload]
            "today": self.today,
            "matrix": self.matrix.to_json(),
        }

    @staticmethod
    def from_json(stored: dict[str, Any], settings: Settings, baseline: Baseline) -> "Tuning":
        parts = _with_tuples(stored["learner"])
        parts["model"] = Fsrs(**_with_tuples(parts["model"]))
        parts["first_sights"] = tuple(FirstSight(*sight) for sight in parts["first_sights"])
        parts["spread"] = PaceSpread(**parts["spread"])
        return Tuning(
            Problem(Learner(**parts), settings, baseline),
            PolicyMatrix.from_json(stored["matrix"]),
            Score(*stored["today"]),
            Calibration(**stored["matched"]),
            Calibration(**stored["chosen"]),
            AnswerTimes(**_with_tuples(stored["times"])),
        )


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(part) if isinstance(part, list) else part for name, part in stored.items()}


def tune(
    problem: Problem, deck: Deck, times: AnswerTimes = AnswerTimes(), like: Tuning | None = None
) -> Tuning:
    """`like` is an earlier tuning for the same cards, memory and baseline; it saves work."""
    settings = problem.settings
    if like and like.problem.matching == problem.matching:
        matrix = like.matrix
        today = like.today
        matched = like.matched
    else:
        like = like if like and like.problem.goal == problem.goal else None
        matrix = solve(problem.learner, problem.goal, problem.bounds, like.matrix if like else None)
        today, matched = _match(problem, matrix, deck, like)
    if not problem.goal.is_priced:
        chosen = matched
    elif settings.minutes_per_day:
        ahead = problem.world(deck, problem.budget_days)
        ours = problem.scheduler(matrix, matched.price)
        chosen = match_minutes(ahead, ours, settings.minutes_per_day)
    else:
        chosen = replace(matched, price=matched.price * _BALANCE_RANGE**settings.balance)
    return Tuning(problem, matrix, today, matched, chosen, times)


def _match(
    problem: Problem, matrix: PolicyMatrix, deck: Deck, like: Tuning | None
) -> tuple[Score, Calibration]:
    # Priorities and retiring come on top of the match: they must not tax the other cards.
    world = problem.world(replace(deck, weight=np.ones(deck.studied)))
    learner = problem.learner
    ours = replace(problem.scheduler(matrix, 1.0), retire_at=np.inf)
    today = like.today if like else simulate(world, problem.baseline.scheduler(learner)).score
    if not problem.goal.is_priced:
        return today, Calibration(1.0, reached=True)
    guess = None
    usual = today.pass_rate
    if like:
        guess = (
            like.matched.price
            * learner.expected_seconds(usual)
            / like.learner.expected_seconds(usual)
        )
    return today, match_knowledge(world, ours, today, guess)
