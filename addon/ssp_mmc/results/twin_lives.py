"""Estimates what the add-on has caused, by living the user's real days again in two ways.

Both lives start from the cards as they were, and have the user's own days, minutes and new cards.
One has what the user really got from us, and the other has Anki alone. A change of habit is in
both, so it cancels out, and so does most of the simulation's own error.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import hypot, sqrt

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.problem import Problem
from ..cards.measurement import simulated_cards
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array
from ..memory.learner import Learner
from ..schedulers.scheduler import Scheduler
from ..schedulers.urgency import Urgency
from ..simulation.cards import SimulatedCards
from ..simulation.outcome import simulate
from ..simulation.urgent_first import UrgentFirst
from .effect import Effect, Estimate
from .real_days import RealDays

_CARD_DAYS = 1_500_000  # The sample of cards is sized so that a life has about this many.
_SAMPLE_RANGE = (4000, 20_000)
_NEGLIGIBLE_SHARE = 0.05

# Some cards are lucky, so the time may be off by this share, divided by the root of the number of
# cards studied.
_TIME_LUCK = 1.5
_KNOWN_LUCK = 0.2  # The cards known may be off by this many, multiplied by that root.
# Anki's review limit lets new cards through only once a backlog has fallen below it, and the day on
# which that happens is largely luck. So the two lives' difference in new cards may be off by this
# share.
_NEW_CARDS_LUCK = 0.5
# Fuzz, siblings and the order of decks may change this share of the effect.
_UNMODELLED_SHARE = 0.2
# An error in the life with us alone comes from our own changes, so it is at most this share of
# their effect.
_MOST_ERROR_SHARE = 0.5
_OFTEN = 0.5  # Someone who runs out of time on this share of their days may save no time at all.


@dataclass(frozen=True, kw_only=True)
class Treatment:
    """What the user has really got from us."""

    ankis_due: Array  # Without us, the cards would have started with these due days.
    our_intervals: float  # This share of the answers got our interval.
    fewer_steps: float  # Fewer steps applied to this share of the study.
    session_days: frozenset[int]


def estimate_effect(
    real: RealDays,
    start: PresetCards,
    policy: CalibratedPolicy,
    problem: Problem,
    got: Treatment,
    priority: Array,
) -> Effect:
    """`start` holds the cards as they were on the first of the days.

    `problem` has the learner as they were on these days.
    """
    effect = Effect(
        days=real.days,
        minutes=float(real.minutes.sum()),
        limited_minutes=float(real.minutes @ real.ran_out_of_time),
        overdue=real.passes(overdue=True),
        on_time=real.passes(overdue=False),
    )
    ankis = problem.present_scheduler_as_used()
    models = (*problem.voters, *policy.solved.models, *ankis.models)
    is_counted = start.is_studied & real.is_in_use
    cards = simulated_cards(start, models, policy.times).with_priority(priority).at(is_counted)
    ankis_due = got.ankis_due[is_counted]

    has_moved = (np.minimum(cards.due, real.days) != np.minimum(ankis_due, real.days)).any()
    has_sessions = any(real.ran_out_of_time[day] for day in got.session_days)
    if not (has_moved or has_sessions or got.our_intervals or got.fewer_steps):
        return effect

    with_us = sum(
        share * _live(real, policy, cards, learner, scheduler)
        for share, learner, scheduler in _our_lives(policy, problem, got)
    )
    without_us = _live(real, policy, replace(cards, due=ankis_due), problem.measured, ankis)
    minutes, known, pass_rate, new_cards = np.asarray(with_us)
    ankis_minutes, ankis_known, ankis_pass_rate, ankis_new_cards = without_us

    root = sqrt(max(real.cards_studied, 1))
    more_new_cards = (new_cards - ankis_new_cards).mean()
    luck = hypot(_KNOWN_LUCK * root, _NEW_CARDS_LUCK * more_new_cards)
    return replace(
        effect,
        has_changed_anything=True,
        minutes_saved=_minutes_saved(real, with_us=minutes, without_us=ankis_minutes),
        more_known=_with_range(known - ankis_known, luck=luck),
        fewer_passes=float((ankis_pass_rate - pass_rate).mean() * real.reviews.sum()),
    )


def _minutes_saved(real: RealDays, *, with_us: Array, without_us: Array) -> Estimate:
    """Takes the simulated minutes of both lives, under each model."""
    minutes = float(real.minutes.sum())
    # The life with us should have taken the real minutes. If it did not, the same error may be in
    # the other life too. Or it may not be, for example because our intervals have changed since.
    if_in_both = minutes * without_us / np.maximum(with_us, 1e-9) - minutes
    reach = _MOST_ERROR_SHARE * np.abs(if_in_both)
    if_in_ours = np.clip(without_us - minutes, if_in_both - reach, if_in_both + reach)
    unlimited = float(real.minutes @ ~real.ran_out_of_time)
    luck = _TIME_LUCK * unlimited / sqrt(max(real.cards_studied, 1))
    saved = _with_range(np.append(if_in_both, if_in_ours), luck=max(luck, minutes / 100))

    # Someone who often runs out of time might have stopped just as early on their other days.
    in_doubt = saved.value * min(real.share_out_of_time / _OFTEN, 1)
    return saved._replace(below=max(saved.below, in_doubt), above=max(saved.above, -in_doubt))


def _with_range(by_model: Array, *, luck: float) -> Estimate:
    return Estimate.of(by_model, by_chance=hypot(luck, _UNMODELLED_SHARE * by_model.mean()))


def _our_lives(
    policy: CalibratedPolicy, problem: Problem, got: Treatment
) -> Iterator[tuple[float, Learner, Scheduler]]:
    """Yields the lives whose weighted mean is the life with us, each after its weight."""
    learners = _mixed(
        got.fewer_steps, problem.measured_with_fewer_steps or problem.measured, problem.measured
    )
    schedulers = _mixed(got.our_intervals, policy.scheduler, problem.present_scheduler_as_used())
    for learner_share, learner in learners:
        for scheduler_share, scheduler in schedulers:
            ordered = UrgentFirst(scheduler, Urgency(learner), got.session_days)
            yield learner_share * scheduler_share, learner, ordered


def _mixed[Part](share: float, ours: Part, ankis: Part) -> list[tuple[float, Part]]:
    if share > 1 - _NEGLIGIBLE_SHARE:
        return [(1, ours)]
    return [(share, ours), (1 - share, ankis)] if share else [(1, ankis)]


def _live(
    real: RealDays,
    policy: CalibratedPolicy,
    cards: SimulatedCards,
    learner: Learner,
    scheduler: Scheduler,
) -> Array:
    """Returns the minutes, cards known, pass rate and new cards, with a column for each model."""
    new_cards = int(real.new_cards.sum())
    cards = replace(
        cards,
        is_in_backlog=np.ones(cards.studied, bool),  # This keeps the cards on their dates.
        new_cards=new_cards,
        new_per_day=new_cards,
    )
    world = replace(
        policy.problem.coming_year(cards),
        learner=learner,
        days=real.days,
        limits=real.limits,
        has_single_days=True,
    )
    world = world.sampled(int(np.clip(_CARD_DAYS / real.days, *_SAMPLE_RANGE)))
    outcomes = [simulate(world.under(model), scheduler) for model in policy.problem.voters]
    return np.transpose(
        [
            (
                own.daily_expected_minutes.sum(),
                own.final_recall * cards.size,
                own.score.pass_rate,
                own.daily_new.sum(),
            )
            for own in outcomes
        ]
    )
