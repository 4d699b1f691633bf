"""Plans the days before an exam."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ..calibration.panel import SAMPLE
from ..errors import UserError
from ..memory.arrays import Array, run_starts
from ..memory.learner import Learner
from ..memory.model import State
from ..simulation.answer_log import simulated_answers
from ..simulation.fixed_retention import FixedRetention
from ..simulation.for_exam import ForExam, exam_gain, least_gain
from ..simulation.outcome import simulate
from ..simulation.run import Reviews
from ..simulation.world import Limits, World
from ..translation import _

LONGEST_EXAM_DAYS = 730
GOOD_RECALL = 0.9
_SETTLING_DAYS = 7  # the last new cards need a few reviews too


@dataclass(frozen=True)
class ExamPlan:
    days: int
    recall: float  # expected on the day, over all of the material
    minutes: Array  # expected on each day until then
    first_review: Array  # the day for each card in study, or -1 for none before the exam
    cutoffs: Array  # the least `exam_gain` that earns a place on each day
    new_cards: int
    new_per_day: float
    new_per_day_needed: int
    unseen: int  # new cards that are never started
    minutes_needed: float | None  # if the material does not fit in the minutes given
    is_held_by_review_limit: bool


def require_future(days: int) -> None:
    if days < 1:
        raise UserError(_("The exam date must be after today."))
    if days > LONGEST_EXAM_DAYS:
        raise UserError(_("The exam date must be within two years."))


def new_per_day_needed(new_cards: int, days: int) -> int:
    return ceil(new_cards / (days - min(_SETTLING_DAYS, days // 4)))


def plan_exam(world: World) -> ExamPlan:
    """The exam is on the morning after the world's last day; its limits hold the minutes."""
    cards = world.cards
    days = world.days
    learner = world.learner
    scheduler = ForExam(learner, days)
    world = replace(world, limits=replace(world.limits, new_first=True))
    outcome = simulate(world, scheduler)
    answers = simulated_answers(world, scheduler)
    is_first_sight = run_starts(answers.card) & (answers.card >= cards.studied)
    reviews = Reviews(*(column[~is_first_sight] for column in answers))
    first_review = np.full(cards.size, -1)
    first_review[reviews.card[::-1]] = reviews.day[::-1]

    cutoffs = np.full(days, least_gain(learner))
    for day, count in enumerate(np.bincount(reviews.day.astype(int), minlength=days)):
        if count < len(scheduler.offered[day]):
            cutoffs[day] = scheduler.offered[day][count]

    needed = new_per_day_needed(cards.new_cards, days)
    unseen = cards.new_cards - int(is_first_sight.sum())
    minutes_needed = None
    if outcome.final_recall < GOOD_RECALL or unseen:
        enough = _minutes_for_good_recall(replace(world, cards=replace(cards, new_per_day=needed)))
        minutes_needed = enough if enough > world.limits.minutes else None
    busiest_day = outcome.daily_reviews.max() + cards.new_per_day * (cards.new_cards > 0)
    return ExamPlan(
        days=days,
        recall=outcome.final_recall,
        minutes=outcome.daily_expected_minutes,
        first_review=first_review[: cards.studied],
        cutoffs=cutoffs,
        new_cards=cards.new_cards,
        new_per_day=cards.new_per_day,
        new_per_day_needed=needed,
        unseen=unseen,
        minutes_needed=minutes_needed,
        is_held_by_review_limit=bool(busiest_day >= world.limits.reviews),
    )


def _minutes_for_good_recall(world: World) -> float:
    """Enough for the day's new cards and the mean day's reviews at 90% retention."""
    free = replace(world, limits=Limits()).sampled(SAMPLE)
    outcome = simulate(free, FixedRetention(world.learner.model, GOOD_RECALL))
    first_sights = world.learner.new_card_cost / 60
    reviews = outcome.score.minutes - outcome.daily_new.mean() * first_sights
    return float(ceil(reviews + world.cards.new_per_day * first_sights))


def days_to_next_review(learner: Learner, cutoffs: Array, state: State, worth: float) -> Array:
    """For cards answered today, the first day that has a place for each; 0 if none has."""
    day = np.arange(len(cutoffs))
    each = State(*(variable[:, None] for variable in state))
    return (worth * exam_gain(learner, each, day, len(cutoffs) - day) > cutoffs).argmax(axis=1)
