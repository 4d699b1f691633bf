"""Forecasts what studying for an exam will achieve. Every figure comes from simulating the plan."""

import bisect
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from ..errors import UserError
from ..memory.arrays import Array, clamp
from ..memory.model import MemoryModel
from ..progress import report_progress
from ..schedulers.scheduler import Scheduler
from ..settings import MOST_MINUTES, Exam, FirstExamForecast
from ..simulation.outcome import Outcome, simulate
from ..simulation.world import DailyLimits, World
from ..translation import _
from .exam_scheduler import ExamScheduler

LONGEST_EXAM_DAYS = 730
GOOD_RECALL = 0.9
_MOST_SIMULATED = 4000  # At most this many cards are simulated.
# New cards should be finished this many days early, because the last ones need a few reviews too.
_SETTLING_DAYS = 7
# The chart of recall against minutes is simulated at these multiples of the chosen minutes.
_MINUTE_MULTIPLES = np.array([0.15, 0.3, 0.5, 0.75, 1, 1.5, 2, 3])
_GRACE_DAYS = 2  # Progress is compared with what was planned for this many days ago.
_ON_TRACK_SHARE = 0.75  # A user with less than this share of the planned progress is behind.
# A user is also behind once the forecast recall has dropped by more than this.
_RECALL_TOLERANCE = 0.02
# A user who is behind is offered the first of these multiples of their minutes that is enough.
_MENDING_MULTIPLES = np.array([1, 1.1, 1.2, 1.35, 1.5, 1.75, 2, 2.5, 3])
_MENDED_WITHIN = 0.005


@dataclass(frozen=True, kw_only=True)
class ExamWorld:
    """The simulation of the study for one exam.

    The exam is on the morning after the last day of `world`, whose limits hold the daily minutes.
    """

    world: World
    days_off: frozenset[int]
    other_models: tuple[MemoryModel, ...]
    # The `ordinary` fields describe study without an exam plan, in which the exam's cards get their
    # share of Anki's own daily limits.
    ordinary: DailyLimits
    ordinary_new_per_day: float
    ordinary_scheduler: Scheduler

    @cached_property
    def sample(self) -> World:
        return self.world.sampled(min(self.world.cards.size, _MOST_SIMULATED))

    def run(
        self, *, minutes: float | None = None, model: MemoryModel | None = None
    ) -> tuple[Outcome, ExamScheduler]:
        world = self.sample
        scheduler = ExamScheduler(world.learner, world.days, self.days_off)
        world = replace(
            world, limits=replace(world.limits, minutes=minutes or world.limits.minutes)
        )
        return simulate(world.under(model or world.learner.model), scheduler), scheduler

    def daily_minutes(self, outcome: Outcome) -> Array:
        """Returns each day's minutes, within the limit that a sample of cards can overshoot."""
        limits = [self.world.limits.minutes_on(day) for day in range(self.world.days)]
        return np.minimum(outcome.daily_expected_minutes, limits)

    def recall_without_plan(self) -> float:
        cards = self.sample.cards
        cards = replace(cards, new_per_day=self.ordinary_new_per_day / cards.scale)
        return simulate(
            replace(self.sample, cards=cards, limits=self.ordinary), self.ordinary_scheduler
        ).final_recall


class Mending(NamedTuple):
    """The minutes a day that would make up for lost days, and the recall that they would bring."""

    minutes: int
    recall: float


@dataclass(frozen=True, kw_only=True)
class ExamStatus:
    exam: Exam
    title: str
    days: int
    # This is the recall of all the material on exam day. The model that plans comes first.
    recall_by_model: list[float]
    minutes_left: float  # Today's session would still take this long.
    mending: Mending | None  # This is None unless the user is behind.

    @property
    def is_behind(self) -> bool:
        return self.mending is not None


@dataclass(frozen=True, kw_only=True)
class ExamForecast:
    days: int
    recall_by_model: list[float]
    recall_without_plan: float
    minutes: Array  # These are the expected minutes on each day until the exam.
    # This pairs several amounts of minutes a day with the recall that each would bring.
    recall_by_minutes: tuple[Array, Array]
    # For each morning, this is the recall on exam day if study stopped then.
    secured: list[float]
    new_cards: int
    new_per_day_needed: int
    unseen: int  # This many new cards are never started.
    # This many minutes a day would reach GOOD_RECALL. It is None if the chosen minutes already do,
    # or if no amount would.
    minutes_needed: int | None

    @property
    def recall(self) -> float:
        return self.recall_by_model[0]

    @property
    def fits(self) -> bool:
        return self.recall >= GOOD_RECALL and not self.unseen

    def promise(self, today: date) -> FirstExamForecast:
        """Returns a compact form of this forecast, against which later progress is checked."""
        last = len(self.secured) - 1
        days = sorted({0, last, *(min(2**power, last) for power in range(10))})
        secured = tuple(round(self.secured[day], 4) for day in days)
        return FirstExamForecast(
            made_on=today.isoformat(),
            recall=round(self.recall, 4),
            days=tuple(days),
            secured=secured,
        )


def require_coming(days: int) -> None:
    if days < 0:
        raise UserError(_("That exam date is in the past. Choose today or a day after today."))
    if days > LONGEST_EXAM_DAYS:
        raise UserError(_("The exam date must be within two years."))


def new_per_day_needed(new_cards: int, days: int) -> int:
    return ceil(new_cards / max(days - min(_SETTLING_DAYS, days // 4), 1))


def forecast_exam(exam: ExamWorld, days: int) -> ExamForecast:
    outcome, scheduler = exam.run()
    chosen = exam.world.limits.minutes
    minutes = np.unique(clamp(np.rint(chosen * _MINUTE_MULTIPLES), 1, MOST_MINUTES))
    recalls = []
    for done, value in enumerate(minutes):
        report_progress(done / len(minutes))
        recalls.append(exam.run(minutes=value)[0].final_recall)
    new_cards = exam.world.cards.new_cards
    simulated = exam.sample.cards
    return ExamForecast(
        days=days,
        recall_by_model=_recall_by_model(exam, outcome),
        recall_without_plan=exam.recall_without_plan(),
        minutes=exam.daily_minutes(outcome),
        recall_by_minutes=(minutes, np.array(recalls)),
        secured=scheduler.secured,
        new_cards=new_cards,
        new_per_day_needed=new_per_day_needed(new_cards, days - len(exam.days_off)),
        unseen=round(simulated.new_cards * simulated.scale - outcome.daily_new.sum()),
        minutes_needed=_minutes_needed(exam) if outcome.final_recall < GOOD_RECALL else None,
    )


def exam_status(exam: Exam, world: ExamWorld, *, title: str, today: date) -> ExamStatus:
    outcome, scheduler = world.run()
    is_behind = False
    if promise := exam.promise:
        due_day = (today - date.fromisoformat(promise.made_on)).days - _GRACE_DAYS
        planned = np.interp(due_day, promise.days, promise.secured) - promise.secured[0]
        achieved = scheduler.secured[0] - promise.secured[0]
        is_slow = planned > 0.001 and achieved < _ON_TRACK_SHARE * planned
        is_behind = bool(is_slow or outcome.final_recall < promise.recall - _RECALL_TOLERANCE)
    return ExamStatus(
        exam=exam,
        title=title,
        days=exam.days_from(today),
        recall_by_model=_recall_by_model(world, outcome),
        minutes_left=float(world.daily_minutes(outcome)[0]),
        mending=_mending(world, promise.recall) if promise and is_behind else None,
    )


def _recall_by_model(exam: ExamWorld, planned: Outcome) -> list[float]:
    return [
        planned.final_recall,
        *(exam.run(model=model)[0].final_recall for model in exam.other_models),
    ]


def _mending(exam: ExamWorld, promised: float) -> Mending:
    """Returns the fewest minutes that bring the promised recall, or else nearly the highest."""
    minutes = np.minimum(np.ceil(exam.world.limits.minutes * _MENDING_MULTIPLES), MOST_MINUTES)
    aim = min(promised, exam.run(minutes=minutes[-1])[0].final_recall) - _MENDED_WITHIN
    choices = (Mending(int(one), exam.run(minutes=one)[0].final_recall) for one in minutes)
    return next(choice for choice in choices if choice.recall >= aim)


def _minutes_needed(exam: ExamWorld) -> int | None:
    def is_enough(minutes: int) -> bool:
        return exam.run(minutes=minutes)[0].final_recall >= GOOD_RECALL

    more = range(int(exam.world.limits.minutes) + 1, MOST_MINUTES + 1)
    place = bisect.bisect(more, False, key=is_enough)
    return more[place] if place < len(more) else None
