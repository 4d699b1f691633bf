"""The policy that schedules a preset's cards, with its forecast."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from ..memory.answer_times import AnswerTimes
from ..memory.arrays import Array, Numbers
from ..memory.learner import Learner
from ..memory.model import State
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve_among
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from ..schedulers.ssp_mmc import SspMmc
from .forecast import Forecast, Verdict
from .price_search import FoundPrice
from .problem import Problem
from .vote import Choice


@dataclass(frozen=True, kw_only=True)
class CalibratedPolicy:
    problem: Problem
    choice: Choice
    chosen: FoundPrice  # after the user's slider or budget
    forecast: Forecast
    times: AnswerTimes = AnswerTimes()

    @property
    def learner(self) -> Learner:
        return self.problem.learner

    @property
    def matrix(self) -> PolicyMatrix:
        return self.choice.matrix

    @property
    def verdict(self) -> Verdict:
        settings = self.problem.settings
        if self.scheduler.is_ankis and not self.problem.has_fewer_steps:
            return Verdict.KEEPS
        if not self.chosen.reached:
            return Verdict.UNMATCHED
        has_own_aim = settings.balance or settings.minutes_per_day or settings.priorities
        if has_own_aim or settings.retire_mastered or not self.problem.goal.is_priced:
            return Verdict.TRADES
        if self.forecast.costs_time:
            return Verdict.INVESTS
        return Verdict.SAVES if self.forecast.saves else Verdict.NO_BETTER

    @cached_property
    def scheduler(self) -> Scheduler:
        """The scheduler that gives this preset's cards their intervals."""
        return scheduler_in_use(self.problem, self.choice, self.chosen.price)

    @cached_property
    def solved(self) -> SspMmc:
        """Our own scheduler. Even where Anki's intervals stay, it prices the cards."""
        return scheduler_at(self.problem, self.choice, self.chosen.price)

    def interval(self, state: State) -> Array:
        """Whole days before fuzz, after a Good on a usual card whose past sets no limit."""
        # SM-2 reads no memory state, so its intervals are shown by our imitation of them.
        scheduler = self.scheduler if self.scheduler.models else self.solved
        difficulty, stability = np.broadcast_arrays(*state)
        states = dict.fromkeys(scheduler.models, State(difficulty.ravel(), stability.ravel()))
        days = scheduler.intervals(CardFacts.usual(stability.size, states))
        return days.reshape(stability.shape)

    def cost_of_review_after(self, state: State, *, days: Array, price: Numbers) -> Array:
        """The solver's objective for one chosen interval, with the policy followed from then on."""
        learner = self.learner
        goal = self.problem.goal
        recall = learner.model.recall(state, days)
        branches = learner.branches(state, recall)
        ahead = sum(branch.chance * self.matrix.cost(branch.state, price) for branch in branches)
        answering = goal.survival(days) * (learner.expected_seconds(recall) + ahead)
        return price * goal.waiting(learner.model, state, days) + answering

    def seconds_to_mastery(self, state: State) -> Array:
        """For a card of the usual speed under this policy; infinite if it never gets there."""
        seconds = self._mastery.cost(state)
        return np.where(self.problem.mastery.is_hopeless(self.learner, seconds), np.inf, seconds)

    @cached_property
    def _mastery(self) -> PolicyMatrix:
        goal = self.problem.mastery
        axes = np.meshgrid(self.matrix.difficulties, goal.stability_grid(), indexing="ij")
        return solve_among(self.learner, goal, self.interval(State(*axes))[..., None], np.ones(1))


def scheduler_in_use(problem: Problem, choice: Choice, price: float) -> Scheduler:
    """Anki's scheduler stays if the vote says so, unless the user asks for what it cannot do."""
    if choice.keeps_ankis_intervals and not problem.settings.shapes_intervals:
        return problem.present_scheduler()
    return scheduler_at(problem, choice, price)


def scheduler_at(problem: Problem, choice: Choice, price: float) -> SspMmc:
    """With all of the user's choices."""
    settings = problem.settings
    return replace(
        problem.scheduler(choice.matrix, price),
        widening=float(np.sqrt(choice.matched.price / price)),
        retire_at=settings.target_stability if settings.retire_mastered else inf,
    )
