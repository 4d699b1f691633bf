"""What changes for the user if a policy takes over from Anki's scheduler."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from ..simulation.cards import SimulatedCards
from ..simulation.outcome import Outcome
from ..simulation.simulator import simulate
from .calibrated_policy import CalibratedPolicy
from .price_search import new_cards_that_fit

_CLEAR_SAVING = 0.015  # about twice the simulation error
_SAME_KNOWLEDGE = 0.003


class Verdict(Enum):
    SAVES = auto()
    NO_BETTER = auto()
    UNMATCHED = auto()  # the retention floor or ceiling is in the way
    TRADES = auto()  # the user asked for another amount of knowledge


@dataclass(frozen=True)
class Forecast:
    policy: CalibratedPolicy
    now: Outcome
    after: Outcome
    new_per_day: float
    fitting_new_per_day: int | None  # under a daily budget

    @property
    def time_saved(self) -> float:
        return 1 - self.after.score.minutes / max(self.now.score.minutes, 1e-9)

    @property
    def knowledge_gained(self) -> float:
        return self.after.score.knowledge / self.now.score.knowledge - 1

    @property
    def verdict(self) -> Verdict:
        if not self.policy.chosen.reached:
            return Verdict.UNMATCHED
        if abs(self.knowledge_gained) > _SAME_KNOWLEDGE:
            return Verdict.TRADES
        return Verdict.SAVES if self.time_saved > _CLEAR_SAVING else Verdict.NO_BETTER


def forecast(
    policy: CalibratedPolicy, cards: SimulatedCards, like: Forecast | None = None
) -> Forecast:
    """`like` is an earlier forecast for the same cards and baseline; it saves work."""
    problem = policy.problem
    budget = policy.problem.settings.minutes_per_day
    world = problem.world(cards)
    fitting = None
    if budget:
        world = replace(world, days=problem.budget_days)
        as_today = replace(policy.scheduler, price=policy.matched.price)
        fitting = new_cards_that_fit(world, as_today, budget)
    if like and (like.policy.learner, like.now.days) == (problem.learner, world.days):
        now = like.now
    else:
        now = simulate(world, problem.baseline.scheduler(problem.learner))
    return Forecast(
        policy, now, simulate(world, policy.scheduler), cards.new_per_day * cards.scale, fitting
    )
