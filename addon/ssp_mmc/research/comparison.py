"""Compares our scheduler with its rivals, by simulating each on the same learner and cards."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..calibration.calibrate import Policies
from ..calibration.calibrated_policy import CalibratedPolicy, scheduler_at
from ..calibration.model_comparison import SAMPLE, reviews_of_a_card
from ..calibration.problem import Problem
from ..calibration.vote import hold_vote
from ..errors import UserError
from ..json_object import Json
from ..memory.arrays import Array
from ..memory.models.fsrs6 import Fsrs6
from ..policy.goals import GOALS
from ..progress import part_of_work, report_progress
from ..schedulers.anki_fsrs import AnkiFsrs
from ..schedulers.anki_sm2 import AnkiSm2
from ..schedulers.scheduler import Scheduler
from ..schedulers.ssp_mmc import SspMmc
from ..sessions.exam_scheduler import ExamScheduler
from ..settings import Settings
from ..simulation.agenda import PicksCards
from ..simulation.cards import REFERENCE_CARDS, SimulatedCards
from ..simulation.outcome import Outcome, simulate
from ..simulation.world import World
from . import classics
from .final_pass import FinalPass
from .paper import PAPER_BOUNDS, PAPER_CARDS_TO_MASTER, PAPER_GOAL
from .trade_off import Saving, TradeOff, repeated_scores

OURS = "ssp-mmc"
CHARTED = (OURS, "fsrs", "sm2")
_MOST_SIMULATED = 10_000
_LEAST_SIMULATED = 250
_MOST_REVIEWS = 500_000  # The sample shrinks so that a run has about this many reviews at most.
_CHART_POINTS = 60
_RETENTIONS = np.array([0.5, 0.62, 0.72, 0.79, 0.84, 0.88, 0.91, 0.935, 0.96, 0.98])
_MODIFIERS = np.geomspace(0.3, 3.5, 10)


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
    policies: Policies | None = None
    policy: CalibratedPolicy | None = None  # This is the one of `policies` that was simulated.

    @property
    def present_scheduler(self) -> str:
        is_sm2 = self.policies and not self.policies.with_present_steps.problem.baseline.is_fsrs
        return "sm2" if is_sm2 else "fsrs"

    @property
    def fitting_new_per_day(self) -> int | None:
        return (
            self.policies.with_present_steps.forecast.fitting_new_per_day if self.policies else None
        )

    def figures(self, key: str) -> Json:
        outcome = self.outcomes[key]
        mastered = outcome.daily_mastered
        figures: Json = {
            "knowledge": outcome.score.knowledge,
            "knowledge_share": outcome.score.knowledge_share,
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
            "forecast": self.policies and forecast_json(self.policies),
            "recommended_new_per_day": self.fitting_new_per_day,
            "notes": list(self.notes),
        }


def forecast_json(policies: Policies) -> Json:
    def span(by_model: Sequence[float] | Array) -> Json:
        return {"lowest": min(by_model), "mean": float(np.mean(by_model)), "highest": max(by_model)}

    policy = policies.with_present_steps
    fewer = policies.with_fewer_steps
    return {
        "days": policy.forecast.days,
        "keeps_present_intervals": policy.scheduler.is_ankis,
        "saved": span(policy.forecast.saved),
        "saved_by_steps": fewer and span(fewer.forecast.saved_by_steps),
        "recommends_fewer_steps": policies.recommended is fewer,
        "log": {
            "grades": policy.problem.grade_doubt,
            "capped_share": policy.times.logged.capped_share,
            "untimed_share": policy.times.logged.untimed_share,
        },
    }


def compare(policies: Policies, world: World, *, fewer_steps: bool = False) -> Comparison:
    """Simulates our policy, the other goal's policy and every rival.

    With `fewer_steps`, our policy has those. All the others have the user's own steps.
    """
    policy = policies.for_steps(fewer=fewer_steps)
    problem = policies.with_present_steps.problem
    ours = policy.scheduler
    world = replace(world, cards=world.cards.within(world.days))
    affordable = max(_MOST_REVIEWS / reviews_of_a_card(problem, world), _LEAST_SIMULATED)
    world = world.sampled(int(min(max(world.cards.size, SAMPLE), _MOST_SIMULATED, affordable)))
    with part_of_work(0, 0.1):
        others, notes = _other_goals(problem, world.cards)
    target = problem.settings.target_stability
    with part_of_work(0.1, 0.5):
        outcomes = _run_all(replace(world, learner=policy.learner), {OURS: ours}, target)
        outcomes |= _run_all(world, {**others, **_rivals(problem)}, target)

    small = world.sampled(SAMPLE)
    options = problem.baseline.options
    curves = {
        "fsrs": TradeOff(small, lambda missed: AnkiFsrs(problem.fsrs, 1 - missed), 1 - _RETENTIONS),
        "sm2": TradeOff(
            small, lambda factor: AnkiSm2(replace(options, interval_modifier=factor)), _MODIFIERS
        ),
    }
    our_small = replace(small, learner=policy.learner)
    scores = repeated_scores(our_small, ours)
    savings = {}
    for done, (key, curve) in enumerate(curves.items()):
        report_progress(0.6 + 0.2 * done)
        savings[key] = curve.saving(scores)
    if problem.goal.is_priced:
        prices = policy.chosen.price * 2.0 ** np.arange(-5, 5)
        curves[OURS] = TradeOff(
            our_small, partial(scheduler_at, policy.problem, policy.choice), prices
        )
    return Comparison(
        world, target, outcomes, curves, savings, tuple(notes), policies=policies, policy=policy
    )


def compare_for_exam(problem: Problem, world: World) -> Comparison:
    """Compares the schedulers' recall at an exam, under the same daily limits.

    The exam is on the morning after the world's last day.
    """
    model = problem.fsrs
    world = replace(
        world, limits=replace(world.limits, new_first=True, new_ignore_review_limit=True)
    )
    if world.cards.size > _MOST_SIMULATED:
        world = world.sampled(_MOST_SIMULATED)
    schedulers = {OURS: ExamScheduler(world.learner, world.days), **_rivals(problem)}
    target = problem.settings.target_stability
    outcomes = _run_all(world, schedulers, target)
    by_hand = (
        simulate(world, FinalPass(model, retention, world.days, days), target=target)
        for retention in (0.8, 0.85, 0.9, 0.93, 0.95, 0.97)
        for days in (3, 7, 14)
    )
    outcomes["final-pass"] = max(by_hand, key=lambda outcome: outcome.final_recall)
    return Comparison(world, target, outcomes, is_exam=True)


PAPER_SETTINGS = Settings(
    goal="target", target_stability=PAPER_GOAL.target, retention_floor=PAPER_BOUNDS.floor
)


def compare_as_in_paper(world: World, settings: Settings = PAPER_SETTINGS) -> Comparison:
    problem = Problem(world.learner, settings, has_limits=False)
    target = settings.target_stability
    world = replace(world, learner=problem.learner, retire_at=target)
    schedulers = {
        OURS: _matched_scheduler(problem, REFERENCE_CARDS),
        **_rivals(problem),
        # FSRS tracks these cards with its own model, and treats each first answer as Good.
        "fsrs": AnkiFsrs(Fsrs6(), 0.9),
        "paper-anki": classics.PaperAnki(),
    }
    return Comparison(world, target, _run_all(world, schedulers, target), is_paper=True)


def _rivals(problem: Problem) -> dict[str, Scheduler]:
    model = problem.learner.model
    return {
        "fsrs": AnkiFsrs(problem.fsrs, problem.baseline.retention),
        "sm2": AnkiSm2(problem.baseline.options),
        "threshold": AnkiFsrs(model, 0.9),
        "half-life": AnkiFsrs(model, 0.5),
        "sm0": classics.sm0(),
        "sm2-original": classics.OriginalSm2(),
        "sm4": classics.Sm4(),
        "leitner": classics.leitner(),
        "table": classics.fixed_table(),
    }


def _matched_scheduler(problem: Problem, cards: SimulatedCards) -> SspMmc:
    choice = hold_vote(replace(problem, measured_with_fewer_steps=None), cards).with_present_steps
    return scheduler_at(problem, choice, choice.matched.price)


def _other_goals(problem: Problem, cards: SimulatedCards) -> tuple[dict[str, Scheduler], list[str]]:
    schedulers: dict[str, Scheduler] = {}
    notes = []
    for goal in GOALS:
        if goal != problem.settings.goal:
            settings = replace(
                problem.settings, goal=goal, minutes_per_day=None, shared_budget=None
            )
            try:
                schedulers[f"{OURS}-{goal}"] = _matched_scheduler(
                    replace(problem, settings=settings), cards
                )
            except UserError as error:
                notes.append(str(error))
    return schedulers, notes


def _run_all(world: World, schedulers: dict[str, Scheduler], target: float) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    # With a maximum interval of one day, every scheduler that goes by due dates does the same.
    picks_cards = any(isinstance(scheduler, PicksCards) for scheduler in schedulers.values())
    leaves_no_choice = world.max_interval == 1 and not picks_cards
    for key, scheduler in schedulers.items():
        report_progress(len(outcomes) / len(schedulers))
        if leaves_no_choice and outcomes:
            outcomes[key] = next(iter(outcomes.values()))
            continue
        every = max(world.days // _CHART_POINTS, 1) if key in CHARTED or leaves_no_choice else None
        outcomes[key] = simulate(world, scheduler, target=target, knowledge_every=every)
    return outcomes
