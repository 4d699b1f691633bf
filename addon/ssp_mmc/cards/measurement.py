"""Measures a preset's learner and cards from its review history, as input for calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..calibration.calibrate import FEW_CARDS, Policies, calibrate
from ..calibration.problem import THREE_YEARS, Problem
from ..memory.answer_times import AnswerTimes
from ..memory.arrays import Array
from ..memory.fitted_models import FittedModels
from ..memory.grade_check import GradeDoubt, check_grades
from ..memory.grades import AGAIN
from ..memory.habits import Habits, measure_habits
from ..memory.learner import Learner
from ..memory.model import MemoryModel
from ..memory.step_options import StepOptions
from ..memory.step_rules import FsrsRules
from ..schedulers.anki_sm2 import AnkiSm2
from ..schedulers.card_facts import LastAnswer
from ..simulation.cards import REFERENCE_CARDS, SimulatedCards
from ..simulation.world import FIVE_YEARS, DailyLimits
from .preset import Preset
from .routine import AnkisLimits, Routine, find_routine
from .snapshot import PresetCards

_LONG_RUN_DAYS = 180
_RECENT_LAPSES = 1000


@dataclass(frozen=True, kw_only=True)
class Measurement:
    models: FittedModels
    habits: Habits
    times: AnswerTimes
    grade_doubt: GradeDoubt | None
    fsrs_steps: FsrsRules | None  # This is None unless FSRS stands in for an empty list of steps.
    # These are the cards in study, plus five years of new cards at the recent pace.
    cards: SimulatedCards
    card_ids: Array  # These are the ids of the cards in study.
    answers: int
    routine: Routine
    # The vote looks years ahead, so it assumes the pace of new cards over a longer past.
    long_run_new_per_day: float

    @property
    def own_cards(self) -> SimulatedCards:
        """Returns the user's cards, or typical ones if the user has none at all."""
        return self.cards if self.cards.size else REFERENCE_CARDS

    def problem(self, preset: Preset) -> Problem:
        def learner(steps: StepOptions) -> Learner:
            if preset.settings.hard_is_lapse:
                # Anki sees no lapse in Hard, so it gives no relearning steps.
                return self.habits.learner(self.models.planner, steps._replace(relearning=()))
            by_fsrs = self.fsrs_steps if preset.baseline.is_fsrs else None
            return self.habits.learner(self.models.planner, steps, by_fsrs)

        steps = preset.own_steps
        return Problem(
            learner(steps),
            preset.settings,
            preset.baseline,
            other_models=self.models.other_models,
            measured_with_fewer_steps=learner(steps.fewer()) if steps.fewer() != steps else None,
            daily_limits=DailyLimits() if preset.settings.keeps_up else self._daily_limits,
            days=THREE_YEARS,
            grade_doubt=self.grade_doubt,
        )

    def calibrate(self, problem: Problem) -> Policies:
        """Calibrates the policies, voting on typical cards if the user has too few.

        The budget and the forecast still use the user's own cards, however few those are.
        """
        voting = REFERENCE_CARDS
        if self.cards.studied >= FEW_CARDS:
            voting = self.cards.with_new(per_day=self.long_run_new_per_day, days=FIVE_YEARS)
        return calibrate(problem, self.own_cards, times=self.times, voting_cards=voting)

    @property
    def _daily_limits(self) -> DailyLimits:
        cards = self.cards
        has_backlog = 2 * cards.is_in_backlog.sum() > cards.studied
        days_away = cards.elapsed.min() if cards.studied else 0
        # These cards were overdue already when the user last studied.
        left_overdue = (cards.due < -days_away).sum()
        reviews = self.routine.on_a_study_day(self.routine.reviews)
        return self.routine.daily_limits(
            has_backlog=bool(has_backlog), used_to_keep_up=bool(left_overdue <= reviews)
        )


def measure(
    group: PresetCards,
    models: FittedModels,
    *,
    is_in_backlog: Array,
    ankis_limits: AnkisLimits,
    timed_since_ms: int = 0,
) -> Measurement:
    """Measures the preset's learner and cards. Every card is given the usual priority."""
    histories = group.histories
    times = group.times
    baseline = group.preset.baseline
    fsrs = baseline.fsrs or models.planner
    as_used = baseline.as_used(fsrs, hard_is_lapse=group.preset.settings.hard_is_lapse)
    tracked = [models.planner, *models.other_models, fsrs, *as_used.models]
    routine = find_routine([(histories, times, np.ones(len(group.rows), bool))], ankis_limits)
    cards = replace(
        simulated_cards(group, tracked, times),
        is_in_backlog=is_in_backlog,
        usual_seconds=60 * float(routine.minutes.mean()),
    )
    span = min(int(histories.age.max(initial=0)) + 1, _LONG_RUN_DAYS)
    return Measurement(
        models=models,
        habits=measure_habits(histories, times, timed_since_ms=timed_since_ms),
        times=times,
        grade_doubt=check_grades(histories),
        fsrs_steps=_fsrs_steps(group),
        cards=cards.at(group.is_studied).with_new(per_day=routine.new_per_day, days=FIVE_YEARS),
        card_ids=group.cards.id[group.is_studied],
        answers=len(histories.card),
        routine=routine,
        long_run_new_per_day=float((histories.age[histories.is_first_sight] < span).sum() / span),
    )


def simulated_cards(
    group: PresetCards, models: Sequence[MemoryModel], times: AnswerTimes
) -> SimulatedCards:
    """Returns every card of the group as input for a simulation, whether in study or not."""
    baseline = group.preset.baseline
    slowness, timed_answers = times.evidence(group.histories)
    facts = replace(
        group.facts(models),
        answer=LastAnswer.good(len(group.rows)),
        slowness=slowness,
        timed_answers=timed_answers,
        sm2_interval=group.intervals_under(AnkiSm2(baseline.options)),
        sm2_ease=group.ease,
    )
    return SimulatedCards(
        facts=facts,
        due=np.where(group.cards.is_review, group.cards.due - group.clock.today, 0),
        is_in_backlog=np.zeros(len(group.rows), bool),
        elapsed=-group.last_day,
        lapses=group.cards.lapses,
    )


def _fsrs_steps(group: PresetCards) -> FsrsRules | None:
    baseline = group.preset.baseline
    if not baseline.fsrs or all(group.preset.own_steps) or not baseline.fsrs.has_same_day_formula:
        return None
    histories = group.histories
    lapses = np.flatnonzero(histories.is_review & (histories.grade == AGAIN))
    recent = lapses[np.argsort(histories.age[lapses], kind="stable")[:_RECENT_LAPSES]]
    return FsrsRules.of(baseline.fsrs, baseline.retention, group.trace(baseline.fsrs).at(recent))
