"""Picks today's cards for an exam, and sets up the simulation of the days until then."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from ..cards.measurement import simulated_cards
from ..memory.arrays import Array, joined
from ..memory.model import MemoryModel
from ..schedulers.anki_fsrs import AnkiFsrs
from ..simulation.cards import SimulatedCards
from ..simulation.world import DailyLimits, World
from .exam_forecast import ExamWorld
from .exam_scheduler import Countdown, if_worthwhile, new_card_worth, review_worth
from .session import Material, PickedCards, Ranking, fill_session

# A session's search lists at most this many new cards, and as many studied ones, because sync sends
# the whole list whenever the deck changes.
_MOST_LISTED = 2500


def pick_exam_cards(parts: Sequence[Material], left: Countdown, *, minutes: float) -> PickedCards:
    """Returns the best reviews and new cards that fit in what is left of today's minutes."""
    rankings = [_ranking(part, left) for part in parts]
    return fill_session(parts, rankings, minutes=minutes - _minutes_spent_today(parts))


def cards_for_rebuilding(parts: Sequence[Material], *, days_left: int) -> Array:
    """Returns the ids of the next new cards and of the studied cards weakest on exam day."""
    cards = joined([part.group.cards for part in parts])
    is_included = np.concatenate([part.is_included for part in parts])
    is_unseen = np.concatenate([part.is_unseen for part in parts])
    recall = np.concatenate([part.intervals.recall_on(slice(None), days_left) for part in parts])
    unseen = np.flatnonzero(is_unseen)
    studied = np.flatnonzero(is_included & ~is_unseen)
    next_new = unseen[np.argsort(cards.due[unseen], kind="stable")][:_MOST_LISTED]
    weakest = studied[np.argsort(recall[studied], kind="stable")][:_MOST_LISTED]
    return np.sort(cards.id[np.append(next_new, weakest)])


def exam_world(
    parts: Sequence[Material], left: Countdown, *, minutes: float, preset_size: int
) -> ExamWorld:
    """Returns the simulation of an exam whose cards may be in several presets.

    Each card starts from its state under its own preset. From then on, all cards follow the learner
    and the options of the first part's preset.
    """
    policy = parts[0].intervals.policy
    preset = parts[0].group.preset
    voters = policy.problem.voters
    unseen = sum(int(part.is_unseen.sum()) for part in parts)
    cards = replace(
        SimulatedCards.joined([_studied_cards(part, voters) for part in parts]),
        new_cards=unseen,
        new_per_day=unseen,  # A filtered deck ignores Anki's daily limits.
    )
    days = max(left.days, 1)
    limits = DailyLimits(
        minutes=minutes,
        minutes_by_day=tuple(0.0 if day in left.days_off else inf for day in range(days)),
        spent_today=_minutes_spent_today(parts),
    )
    share = min(cards.size / max(preset_size, 1), 1)
    return ExamWorld(
        world=World(policy.learner, cards, days, replace(limits, new_first=True)),
        days_off=left.days_off,
        other_models=policy.problem.other_models,
        ordinary=replace(limits, reviews=max(share * preset.reviews_per_day, 1)),
        ordinary_new_per_day=share * preset.new_per_day,
        ordinary_scheduler=AnkiFsrs(policy.learner.model, preset.baseline.retention),
    )


def _studied_cards(part: Material, voters: tuple[MemoryModel, ...]) -> SimulatedCards:
    """Returns the part's studied cards, for a simulation under the models in `voters`.

    The states are computed with the part's own models, and stored under the matching `voters`.
    """
    own = part.intervals
    models = own.policy.problem.voters
    if not own.policy.problem.other_models:  # Until its first fit, a preset has only one model.
        models = (own.policy.learner.model, *voters[1:])
    cards = simulated_cards(part.group, models, own.policy.times)
    cards = cards.with_priority(own.priority * part.is_free).at(part.is_included & ~part.is_unseen)
    pairs = zip(voters, models, strict=False)
    states = {voter: cards.facts.states[model] for voter, model in pairs}
    return replace(cards, facts=replace(cards.facts, states=states))


def _ranking(part: Material, left: Countdown) -> Ranking:
    """Ranks the cards by the exam-day recall that each adds per second."""
    own = part.intervals
    learner = own.policy.learner
    worth = if_worthwhile(learner, new_card_worth(learner, left) * own.priority * part.is_on_offer)
    seconds = np.full(len(worth), learner.new_card_cost)
    rows = np.flatnonzero(part.is_on_offer & part.group.is_studied)
    worth[rows] = review_worth(learner, own.facts.at(rows), left, waited=own.elapsed[rows])
    seconds[rows] = part.review_seconds(rows)
    return Ranking(worth, seconds)


def _minutes_spent_today(parts: Sequence[Material]) -> float:
    return float(sum(part.intervals.minutes_today[part.is_included].sum() for part in parts))
