"""From a learner and their settings to the calibrated policy that schedules their cards."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from ..json_object import Json
from ..memory.answer_times import AnswerTimes
from ..memory.arrays import Array, Numbers
from ..memory.learner import Learner
from ..memory.model import State
from ..memory.models.fsrs6 import Fsrs6
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve, solve_among
from ..simulation.by_memory import SspMmc
from ..simulation.cards import SimulatedCards
from ..simulation.outcome import Score
from ..simulation.simulator import simulate
from .price_search import FoundPrice, match_knowledge, match_minutes
from .problem import Baseline, Problem
from .settings import Settings

_BALANCE_RANGE = 8.0  # each end of the control multiplies or divides the price by this


@dataclass(frozen=True, kw_only=True)
class CalibratedPolicy:
    problem: Problem
    matrix: PolicyMatrix
    today: Score  # under the baseline
    matched: FoundPrice  # to the baseline's knowledge
    chosen: FoundPrice  # after the user's control or budget
    times: AnswerTimes = AnswerTimes()

    @property
    def learner(self) -> Learner:
        return self.problem.learner

    @property
    def fsrs(self) -> Fsrs6:
        """Real cards always follow FSRS-6."""
        assert isinstance(self.learner.model, Fsrs6)
        return self.learner.model

    @cached_property
    def scheduler(self) -> SspMmc:
        return self.problem.scheduler(self.matrix, self.chosen.price)

    def interval(self, state: State, price: Numbers | None = None) -> Array:
        """Whole days, before fuzz. Without a price, for a card of the usual pace and priority."""
        days = self.scheduler.days(state, self.chosen.price if price is None else price)
        return self.problem.bounds.whole_days(days)

    def cost_of_review_after(self, state: State, *, days: Array, price: Numbers) -> Array:
        """The solver's objective for one chosen interval, with the policy followed from then on."""
        learner = self.learner
        goal = self.problem.goal
        recall = learner.model.recall(state, days)
        ahead = sum(
            b.chance * self.matrix.cost(b.state, price) for b in learner.branches(state, recall)
        )
        answering = goal.survival(days) * (learner.expected_seconds(recall) + ahead)
        return price * goal.waiting(learner.model, state, days) + answering

    def seconds_to_mastery(self, state: State) -> Array:
        """For a card of the usual pace under this policy; infinite if it never gets there."""
        seconds = self._mastery.cost(state)
        return np.where(self.problem.mastery.is_hopeless(self.learner, seconds), np.inf, seconds)

    @cached_property
    def _mastery(self) -> PolicyMatrix:
        goal = self.problem.mastery
        axes = np.meshgrid(self.matrix.difficulties, goal.stability_grid(), indexing="ij")
        return solve_among(self.learner, goal, self.interval(State(*axes))[..., None], np.ones(1))

    def to_json(self) -> Json:
        return {
            "learner": self.problem.measured.to_json(),
            "matched": asdict(self.matched),
            "chosen": asdict(self.chosen),
            "times": asdict(self.times),
            "today": self.today,
            "matrix": self.matrix.to_json(),
        }

    @staticmethod
    def from_json(stored: Json, settings: Settings, baseline: Baseline) -> "CalibratedPolicy":
        times = stored["times"]
        return CalibratedPolicy(
            problem=Problem(Learner.from_json(stored["learner"]), settings, baseline),
            matrix=PolicyMatrix.from_json(stored["matrix"]),
            today=Score(*stored["today"]),
            matched=FoundPrice(**stored["matched"]),
            chosen=FoundPrice(**stored["chosen"]),
            times=AnswerTimes(times["longest_seconds"], tuple(times["usual_log_seconds"])),
        )


def calibrate(
    problem: Problem,
    cards: SimulatedCards,
    times: AnswerTimes = AnswerTimes(),
    like: CalibratedPolicy | None = None,
) -> CalibratedPolicy:
    """`like` is an earlier policy for the same cards, memory and baseline; it saves work."""
    settings = problem.settings
    if like and like.problem.matching == problem.matching:
        matrix = like.matrix
        today = like.today
        matched = like.matched
    else:
        like = like if like and like.problem.goal == problem.goal else None
        matrix = solve(problem.learner, problem.goal, problem.bounds, like.matrix if like else None)
        today, matched = _match(problem, matrix, cards, like)
    if not problem.goal.is_priced:
        chosen = matched
    elif settings.minutes_per_day:
        ahead = problem.world(cards, problem.budget_days)
        ours = problem.scheduler(matrix, matched.price)
        chosen = match_minutes(ahead, ours, settings.minutes_per_day)
    else:
        chosen = replace(matched, price=matched.price * _BALANCE_RANGE**settings.balance)
    return CalibratedPolicy(
        problem=problem, matrix=matrix, today=today, matched=matched, chosen=chosen, times=times
    )


def _match(
    problem: Problem, matrix: PolicyMatrix, cards: SimulatedCards, like: CalibratedPolicy | None
) -> tuple[Score, FoundPrice]:
    # Priorities and retiring come on top of the match: they must not tax the other cards.
    world = problem.world(replace(cards, priority=np.ones(cards.studied)))
    learner = problem.learner
    ours = replace(problem.scheduler(matrix, 1.0), retire_at=np.inf)
    today = like.today if like else simulate(world, problem.baseline.scheduler(learner)).score
    if not problem.goal.is_priced:
        return today, FoundPrice(1.0, reached=True)
    guess = None
    usual = today.pass_rate
    if like:
        guess = float(
            like.matched.price
            * learner.expected_seconds(usual)
            / like.learner.expected_seconds(usual)
        )
    return today, match_knowledge(world, ours, today, guess)
