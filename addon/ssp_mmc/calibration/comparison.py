"""Runs every scheduler in one world."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import UserError
from ..json_object import Json
from ..memory.learner import graded_learner
from ..policy.goals import GOALS
from ..simulation import classics
from ..simulation.anki_sm2 import AnkiSm2
from ..simulation.by_memory import FixedRetention
from ..simulation.cards import SimulatedCards
from ..simulation.for_exam import FinalPass, ForExam
from ..simulation.outcome import Outcome
from ..simulation.scenarios import PAPER_BOUNDS, PAPER_CARDS_TO_MASTER, PAPER_GOAL, REFERENCE_CARDS
from ..simulation.scheduler import Scheduler
from ..simulation.simulator import simulate
from ..simulation.world import World
from ..translation import _
from .calibrated_policy import CalibratedPolicy, calibrate
from .price_search import SAMPLE, new_cards_that_fit
from .problem import Baseline, Problem
from .settings import Settings
from .trade_off import Saving, TradeOff, repeated_scores

OURS = "ssp-mmc"
_MOST_SIMULATED = 10_000
_RETENTIONS = np.array([0.5, 0.62, 0.72, 0.79, 0.84, 0.88, 0.91, 0.935, 0.96, 0.98])
_MODIFIERS = np.geomspace(0.3, 3.5, 10)

Step = Callable[[], None]  # called between simulations; raises to cancel


@dataclass(frozen=True)
class Comparison:
    world: World
    target: float
    outcomes: dict[str, Outcome]
    curves: dict[str, TradeOff] = field(default_factory=dict)
    savings: dict[str, Saving | None] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    is_exam: bool = False
    is_paper: bool = False
    fitting_new_per_day: int | None = None

    def figures(self, key: str) -> Json:
        outcome = self.outcomes[key]
        mastered = outcome.daily_mastered(self.target)
        figures: Json = {
            "knowledge": outcome.score.knowledge,
            "minutes_per_day": outcome.score.minutes,
            "reviews_per_day": float(outcome.daily_reviews.mean()),
            "pass_rate": outcome.score.pass_rate,
            "mastered": round(mastered[-1]),
        }
        if self.is_paper:
            done = mastered >= PAPER_CARDS_TO_MASTER
            figures["days_to_master"] = int(done.argmax()) + 1 if done.any() else None
        if self.is_exam:
            figures["exam_recall"] = outcome.final_recall
            figures["peak_minutes"] = float(outcome.daily_expected_minutes.max())
        return figures

    def to_json(self) -> Json:
        cards = self.world.cards
        return {
            "days": self.world.days,
            "cards": round(cards.size * cards.scale),
            "new_per_day": cards.new_per_day * cards.scale,
            "schedulers": {key: self.figures(key) for key in self.outcomes},
            "time_saved": {
                key: saving and saving._asdict() for key, saving in self.savings.items()
            },
            "recommended_new_per_day": self.fitting_new_per_day,
            "notes": list(self.notes),
        }


def compare(policy: CalibratedPolicy, world: World, step: Step = lambda: None) -> Comparison:
    """Our policy as tuned, under the other goal, and against every rival."""
    problem = policy.problem
    ours = policy.scheduler
    world = world.sampled(int(np.clip(world.cards.size, SAMPLE, _MOST_SIMULATED)))
    others, notes = _other_goals(problem, world.cards)
    outcomes = _run_all(world, {OURS: ours, **others, **_rivals(problem)}, step)

    def dialled(make: Callable[[float], Scheduler], dial: np.ndarray) -> TradeOff:
        def at(value: float) -> Scheduler:
            step()
            return make(value)

        return TradeOff(small, at, dial)

    small = world.sampled(SAMPLE)
    options = problem.baseline.options
    curves = {
        "fsrs": dialled(
            lambda missed: FixedRetention(world.learner.model, 1 - missed), 1 - _RETENTIONS
        ),
        "sm2": dialled(
            lambda factor: AnkiSm2(replace(options, interval_modifier=factor)), _MODIFIERS
        ),
    }
    scores = repeated_scores(small, ours)
    savings = {key: curve.saving(scores) for key, curve in curves.items()}
    if problem.goal.is_priced:
        curves[OURS] = dialled(
            lambda price: replace(ours, price=price), ours.price * 2.0 ** np.arange(-5, 5)
        )
    if not policy.chosen.reached:
        notes.append(
            _(
                "The retention floor or ceiling keeps SSP-MMC from the amount of knowledge or "
                "time asked for."
            )
        )
    fitting = None
    if budget := problem.settings.minutes_per_day:
        free = problem.world(world.cards, world.days)
        fitting = new_cards_that_fit(free, replace(ours, price=policy.matched.price), budget)
    target = problem.settings.target_stability
    return Comparison(
        world, target, outcomes, curves, savings, tuple(notes), fitting_new_per_day=fitting
    )


def compare_for_exam(problem: Problem, world: World) -> Comparison:
    """The exam is on the morning after the world's last day. Everyone has the same limits."""
    model = world.learner.model
    world = replace(world, limits=replace(world.limits, new_first=True))
    if world.cards.size > _MOST_SIMULATED:
        world = world.sampled(_MOST_SIMULATED)
    schedulers = {OURS: ForExam(world.learner, world.days), **_rivals(problem)}
    outcomes = _run_all(world, schedulers)
    by_hand = (
        simulate(world, FinalPass(model, retention, world.days, days))
        for retention in (0.8, 0.85, 0.9, 0.93, 0.95, 0.97)
        for days in (3, 7, 14)
    )
    outcomes["final-pass"] = max(by_hand, key=lambda outcome: outcome.final_recall)
    return Comparison(world, problem.settings.target_stability, outcomes, is_exam=True)


PAPER_SETTINGS = Settings(
    goal="target", target_stability=PAPER_GOAL.target, retention_floor=PAPER_BOUNDS.floor
)


def compare_as_in_paper(world: World, settings: Settings = PAPER_SETTINGS) -> Comparison:
    problem = Problem(world.learner, settings)
    world = replace(world, learner=problem.learner, retire_at=settings.target_stability)
    schedulers = {
        OURS: calibrate(problem, REFERENCE_CARDS).scheduler,
        **_rivals(problem),
        "paper-anki": classics.PaperAnki(),
    }
    outcomes = _run_all(world, schedulers)
    # FSRS sees these cards through its own model, and takes each for a Good at first sight.
    fsrs = graded_learner()
    belief = replace(fsrs, first_sights=fsrs.first_sights[2:3] * len(world.learner.first_sights))
    outcomes["fsrs"] = simulate(replace(world, belief=belief), FixedRetention(fsrs.model, 0.9))
    return Comparison(world, settings.target_stability, outcomes, is_paper=True)


def _rivals(problem: Problem) -> dict[str, Scheduler]:
    model = problem.learner.model
    baseline = problem.baseline
    return {
        "fsrs": replace(baseline, is_fsrs=True).scheduler(problem.learner),
        "sm2": Baseline(False, options=baseline.options).scheduler(problem.learner),
        "threshold": FixedRetention(model, 0.9),
        "half-life": FixedRetention(model, 0.5),
        "sm0": classics.sm0(),
        "sm2-original": classics.OriginalSm2(),
        "sm4": classics.Sm4(),
        "leitner": classics.leitner(),
        "table": classics.fixed_table(),
    }


def _other_goals(problem: Problem, cards: SimulatedCards) -> tuple[dict[str, Scheduler], list[str]]:
    schedulers: dict[str, Scheduler] = {}
    notes = []
    for goal in GOALS:
        if goal != problem.settings.goal:
            settings = replace(problem.settings, goal=goal, minutes_per_day=None)
            try:
                schedulers[f"{OURS}-{goal}"] = calibrate(
                    replace(problem, settings=settings), cards
                ).scheduler
            except UserError as error:
                notes.append(str(error))
    return schedulers, notes


def _run_all(
    world: World, schedulers: dict[str, Scheduler], step: Step = lambda: None
) -> dict[str, Outcome]:
    outcomes = {}
    for key, scheduler in schedulers.items():
        step()
        outcomes[key] = simulate(world, scheduler)
    return outcomes
