"""Describes what a policy is solved for: a learner, their settings, and the scheduler to match."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from math import inf

from ..memory.answer_times import TimeSpread
from ..memory.arrays import Numbers
from ..memory.grade_check import GradeDoubt
from ..memory.grades import HARD
from ..memory.learner import Learner
from ..memory.model import MemoryModel
from ..memory.models.fsrs6 import Fsrs6, Fsrs6MissingLapses
from ..policy.goal import Goal
from ..policy.goals import goal_class
from ..policy.goals.target import ReachTarget
from ..policy.matrix import PolicyMatrix
from ..policy.solver import Bounds
from ..schedulers.anki_fsrs import AnkiFsrs
from ..schedulers.anki_sm2 import AnkiSm2, Sm2Options
from ..schedulers.limits import IntervalLimits
from ..schedulers.scheduler import AnkiScheduler, Scheduler
from ..schedulers.ssp_mmc import SspMmc
from ..settings import REMEMBERED, Settings
from ..simulation.cards import SimulatedCards
from ..simulation.world import FIVE_YEARS, YEAR, DailyLimits, World

THREE_YEARS = 1095


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """The scheduler that Anki itself uses for a preset."""

    is_fsrs: bool = True
    retention: float = 0.9
    options: Sm2Options = Sm2Options()
    # This is None if FSRS is off, or if Anki uses a model that we do not know.
    fsrs: Fsrs6 | None = None
    suspends_at: float = inf  # A card is suspended as a leech after this many lapses.

    def scheduler(self, fsrs: MemoryModel, stretch: Sequence[float] = (1.0,)) -> AnkiScheduler:
        """Returns Anki's scheduler, with its intervals multiplied by `stretch`.

        `fsrs` is Anki's memory model, or the nearest one that we know. SM-2 does not use it.
        """
        if not self.is_fsrs:
            return AnkiSm2(self.options, stretch)
        longest = self.options.max_interval
        return AnkiFsrs(fsrs, self.retention, max_interval=longest, stretch=stretch)

    def as_used(self, fsrs: MemoryModel, *, hard_is_lapse: bool) -> AnkiScheduler:
        if not hard_is_lapse:
            return self.scheduler(fsrs)
        if self.is_fsrs and isinstance(fsrs, Fsrs6):
            return self.scheduler(Fsrs6MissingLapses(fsrs.w, fsrs.hard_step_can_lower))
        return AnkiSm2(self.options, lapse_grade=HARD)


@dataclass(frozen=True)
class Problem:
    """Everything that a policy depends on, except the cards."""

    # This learner has the learning steps that the user had before we changed any.
    measured: Learner
    settings: Settings = Settings()
    baseline: Baseline = Baseline()
    _: KW_ONLY
    # These other memory models vote beside the learner's own model, but do not plan intervals.
    other_models: tuple[MemoryModel, ...] = ()
    measured_with_fewer_steps: Learner | None = None
    has_fewer_steps: bool = False
    has_limits: bool = True
    grade_doubt: GradeDoubt | None = None
    # These are the days and minutes on which the user studies, and Anki's limit on their reviews.
    daily_limits: DailyLimits = DailyLimits()
    days: int = FIVE_YEARS  # Knowledge is matched to the baseline's over this many days.

    @property
    def learner(self) -> Learner:
        """Returns the measured learner, with the learning steps that the policy is for."""
        return (self.has_fewer_steps and self.measured_with_fewer_steps) or self.measured

    @cached_property
    def solved_learner(self) -> Learner:
        """Returns the learner that the solver plans for, with any answer costs that the user typed.

        Typed costs steer the policy, and do not change how long the user really takes. Only their
        ratio matters to the policy, so the success cost stays as measured.
        """
        measured = self.measured
        success = self.settings.success_cost or measured.success_cost
        failure = self.settings.failure_cost or measured.failure_cost
        # A typed failure cost applies to the present steps, so the cost with fewer is scaled alike.
        scale = (failure / measured.failure_cost) / (success / measured.success_cost)
        return self.learner.with_costs(success=None, failure=scale * self.learner.failure_cost)

    def with_fewer_steps(self) -> "Problem | None":
        return replace(self, has_fewer_steps=True) if self.measured_with_fewer_steps else None

    @property
    def waits_for_meaning_of_hard(self) -> bool:
        """Returns whether Anki's intervals must stay, because the grades cannot be trusted."""
        return bool(self.grade_doubt) and self.settings.hard_means != REMEMBERED

    @property
    def voters(self) -> tuple[MemoryModel, ...]:
        return (self.measured.model, *self.other_models)

    @property
    def fsrs(self) -> MemoryModel:
        """Returns Anki's own FSRS model, or the nearest one that we know."""
        return self.baseline.fsrs or self.measured.model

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
        return Bounds(
            floor=self.settings.retention_floor,
            ceiling=self.settings.retention_ceiling,
            max_interval=self.baseline.options.max_interval,
        )

    def world(self, cards: SimulatedCards) -> World:
        """Returns the world of a learner who studies every card on its ideal day."""
        return World(
            self.learner,
            cards,
            self.days,
            max_interval=self.bounds.max_interval,
            suspend_at=self.baseline.suspends_at,
        )

    def coming_year(self, cards: SimulatedCards) -> World:
        """Returns the world as this user lives in it, with their days, limits and backlog."""
        return replace(
            self.world(cards),
            days=min(self.days, YEAR),
            limits=self.daily_limits,
            starts_from_due_dates=True,
        )

    def present_scheduler(self, stretch: Sequence[float] = (1.0,)) -> AnkiScheduler:
        return self.baseline.scheduler(self.fsrs, stretch)

    def present_scheduler_as_used(self) -> Scheduler:
        """Returns Anki's scheduler, which takes lapses for passes if the user presses Hard."""
        return self.baseline.as_used(self.fsrs, hard_is_lapse=self.settings.hard_is_lapse)

    def scheduler(self, matrix: PolicyMatrix, price: Numbers) -> SspMmc:
        """Returns our scheduler as the vote sees it. `scheduler_at` adds the user's choices."""
        limits = IntervalLimits(
            fsrs=self.fsrs, retention=self.baseline.retention, fallbacks=self.settings.fallbacks
        )
        return SspMmc(
            model=self.learner.model,
            matrix=matrix,
            price=price,
            spread=self.learner.spread if self.settings.per_card_cost else TimeSpread(),
            interval_limits=limits if self.has_limits else None,
            max_interval=self.bounds.max_interval,
        )
