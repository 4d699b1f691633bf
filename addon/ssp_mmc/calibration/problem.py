"""What a policy is solved for: a learner, their settings, and the scheduler to match."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..memory.answer_times import TimeSpread
from ..memory.learner import Learner
from ..policy.goal import Goal
from ..policy.goals import goal_class
from ..policy.goals.target import ReachTarget
from ..policy.matrix import PolicyMatrix
from ..policy.solver import Bounds
from ..simulation.anki_sm2 import AnkiSm2, Sm2Options
from ..simulation.by_memory import FixedRetention, SspMmc
from ..simulation.cards import SimulatedCards
from ..simulation.scenarios import FIVE_YEARS
from ..simulation.scheduler import Scheduler
from ..simulation.world import World
from .price_search import SAMPLE
from .settings import Settings


@dataclass(frozen=True)
class Baseline:
    """The scheduler that Anki itself uses for a preset."""

    is_fsrs: bool = True
    retention: float = 0.9
    options: Sm2Options = Sm2Options()

    def scheduler(self, learner: Learner) -> Scheduler:
        if self.is_fsrs:
            return FixedRetention(learner.model, self.retention)
        return AnkiSm2(self.options)


@dataclass(frozen=True)
class Problem:
    """Everything that a policy matrix depends on."""

    measured: Learner
    settings: Settings = Settings()
    baseline: Baseline = Baseline()
    days: int = FIVE_YEARS  # over which knowledge is matched
    budget_days: int = 365  # over which a daily budget must hold

    @cached_property
    def learner(self) -> Learner:
        return self.measured.with_costs(
            success=self.settings.success_cost, failure=self.settings.failure_cost
        )

    @property
    def goal(self) -> Goal:
        return goal_class(self.settings.goal).for_preset(
            self.settings.target_stability, self.baseline.retention
        )

    @property
    def mastery(self) -> ReachTarget:
        return ReachTarget(self.settings.target_stability, self.baseline.retention)

    @property
    def bounds(self) -> Bounds:
        floor = self.settings.retention_floor
        ceiling = self.settings.retention_ceiling
        return Bounds(floor, ceiling, self.baseline.options.max_interval)

    @property
    def matching(self) -> object:
        """All that the matrix and the matched price depend on, the cards aside."""
        return (
            self.learner,
            self.goal,
            self.bounds,
            self.baseline,
            self.days,
            self.settings.per_card_cost,
        )

    def world(self, cards: SimulatedCards, days: int | None = None) -> World:
        sample = cards.resampled(SAMPLE)
        return World(self.learner, sample, days or self.days, max_interval=self.bounds.max_interval)

    def scheduler(self, matrix: PolicyMatrix, price: float) -> SspMmc:
        spread = self.learner.spread if self.settings.per_card_cost else TimeSpread()
        retire_at = self.settings.target_stability if self.settings.retire_mastered else np.inf
        return SspMmc(matrix, price, spread, retire_at)
