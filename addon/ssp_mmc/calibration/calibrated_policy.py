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
from ..schedulers.urgency import Urgency
from .forecast import Forecast, Verdict
from .price_search import FoundPrice
from .problem import Problem
from .vote import Choice


@dataclass(frozen=True, kw_only=True)
class CalibratedPolicy:
    problem: Problem
    choice: Choice
    chosen: FoundPrice  # This price includes the user's slider or daily budget.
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
        if self.problem.waits_for_meaning_of_hard:
            return Verdict.WAITS
        if self.scheduler.is_ankis and not self.problem.has_fewer_steps:
            return Verdict.KEEPS
        if not (self.chosen.reached or self.scheduler.is_ankis):
            return Verdict.UNMATCHED
        has_own_aim = settings.balance or settings.has_budget or settings.priorities
        has_own_aim = has_own_aim or settings.retire_mastered or settings.hard_is_lapse
        if has_own_aim or not self.problem.goal.is_priced:
            return Verdict.TRADES
        return self.forecast.gain

    @cached_property
    def scheduler(self) -> Scheduler:
        """Returns the scheduler that gives this preset's cards their intervals, Anki's or ours."""
        return scheduler_in_use(self.problem, self.choice, self.chosen.price)

    @cached_property
    def solved(self) -> SspMmc:
        """Returns our own scheduler, which prices the cards even where Anki's intervals stay."""
        return scheduler_at(self.problem, self.choice, self.chosen.price)

    @property
    def urgency(self) -> Urgency:
        return Urgency(self.learner, self.problem.other_models)

    def interval(self, state: State) -> Array:
        """Returns the interval that a card in this state gets after Good, in days before fuzz.

        The card is taken to be of the usual speed, with a past that puts no limit on the interval.
        """
        # SM-2 does not use memory states, so we show our imitation of its intervals instead.
        scheduler = self.scheduler if self.scheduler.models else self.solved
        difficulty, stability = np.broadcast_arrays(*state)
        states = dict.fromkeys(scheduler.models, State(difficulty.ravel(), stability.ravel()))
        days = scheduler.intervals(CardFacts.usual(stability.size, states))
        return days.reshape(stability.shape)

    def cost_of_review_after(self, state: State, *, days: Array, price: Numbers) -> Array:
        """Returns the solver's cost of waiting `days` and following the policy from then on."""
        learner = self.problem.solved_learner
        goal = self.problem.goal
        recall = learner.model.recall(state, days)
        branches = learner.branches(state, recall)
        ahead = sum(branch.chance * self.matrix.cost(branch.state, price) for branch in branches)
        answering = goal.survival(days) * (learner.expected_seconds(recall) + ahead)
        return price * goal.waiting(learner.model, state, days) + answering

    def seconds_to_mastery(self, state: State) -> Array:
        """Returns the expected seconds of study until a card reaches the target stability.

        The card is of the usual speed and follows this policy. The result is infinite if the card
        never gets there.
        """
        seconds = self._mastery.cost(state)
        return np.where(self.problem.mastery.is_hopeless(self.learner, seconds), np.inf, seconds)

    @cached_property
    def _mastery(self) -> PolicyMatrix:
        goal = self.problem.mastery
        axes = np.meshgrid(self.matrix.difficulties, goal.stability_grid(), indexing="ij")
        return solve_among(self.learner, goal, self.interval(State(*axes))[..., None], np.ones(1))


def scheduler_in_use(problem: Problem, choice: Choice, price: float) -> Scheduler:
    """Returns our scheduler, or Anki's if the vote kept Anki's intervals.

    Ours is used despite the vote if the user's settings ask for something that Anki cannot do.
    """
    keeps = choice.keeps_ankis_intervals and not problem.settings.shapes_intervals
    if keeps or problem.waits_for_meaning_of_hard:
        return problem.present_scheduler()
    return scheduler_at(problem, choice, price)


def scheduler_at(problem: Problem, choice: Choice, price: Numbers) -> SspMmc:
    """Returns our scheduler at this price, with all of the user's settings applied."""
    settings = problem.settings
    return replace(
        problem.scheduler(choice.matrix, price),
        widening=np.sqrt(choice.matched.price / price),
        retire_at=settings.target_stability if settings.retire_mastered else inf,
    )
