"""Picks today's cards for a user who is behind, and finds how long they usually study."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cards.routine import AnkisLimits, find_routine
from ..memory.arrays import Array
from .session import Material, PickedCards, Ranking, fill_session

_LEAST_MINUTES = 5.0
# Someone who has lately done little but new cards still has this share of their time for reviews.
_LEAST_REVIEW_SHARE = 0.5


class UsualStudy(NamedTuple):
    """How the user is expected to go on studying some cards."""

    is_study_day: Array  # This pattern starts today, and then repeats.
    review_minutes: float  # These minutes go to due cards on each day of study.
    new_per_day: float  # This is a mean over all days, days off included.


def usual_study(
    parts: Sequence[Material], limits: AnkisLimits, *, are_new_cards_blocked: bool
) -> UsualStudy:
    """Returns the user's daily budget if they have set one, and otherwise their recent routine."""
    routine = find_routine(
        [(part.group.histories, part.intervals.policy.times, part.is_included) for part in parts],
        limits,
    )
    total = routine.on_a_study_day(routine.minutes)
    on_new_cards = routine.on_a_study_day(routine.minutes_on_new_cards)
    new_per_day = 0.0 if are_new_cards_blocked else routine.new_per_day
    if budget := _budget_minutes(parts):
        is_study_day = np.ones(1, bool)
        total = most = budget
    else:
        is_study_day = routine.is_study_day if total else np.ones(1, bool)
        # Anki's review limit may end the day sooner than it did in the past.
        reviews = routine.on_a_study_day(routine.reviews)
        most = limits.reviews * (total - on_new_cards) / reviews if reviews else total
    minutes = max(total - on_new_cards * bool(new_per_day), _LEAST_REVIEW_SHARE * total)
    return UsualStudy(is_study_day, max(float(np.fmin(minutes, most)), _LEAST_MINUTES), new_per_day)


def pick_due_cards(parts: Sequence[Material], due_ids: Array, *, minutes: float) -> PickedCards:
    """Returns the most urgent of the due cards that fit in these minutes."""
    rankings = [_ranking(part, np.isin(part.group.cards.id, due_ids)) for part in parts]
    return fill_session(parts, rankings, minutes=minutes)


def pick_early_cards(parts: Sequence[Material], *, minutes: float) -> PickedCards:
    """Returns the cards that are most worth a review before they are due."""
    rankings = [_ranking(part, _has_begun_to_fade(part)) for part in parts]
    return fill_session(parts, rankings, minutes=minutes)


def _ranking(part: Material, is_wanted: Array) -> Ranking:
    group = part.group
    learner = part.intervals.policy.learner
    is_wanted = is_wanted & part.is_on_offer
    rows = np.flatnonzero(is_wanted & group.is_studied)
    worth = np.zeros(len(is_wanted))
    worth[rows] = np.exp(part.intervals.urgency(rows))
    # As in Anki, cards that are in the middle of their steps come first.
    worth[is_wanted & ~group.cards.is_review] = np.inf
    seconds = learner.success_cost * part.intervals.time_factor
    rows = rows[group.cards.is_review[rows]]
    seconds[rows] = part.review_seconds(rows)
    return Ranking(worth, seconds)


def _has_begun_to_fade(part: Material) -> Array:
    ceiling = part.group.preset.settings.retention_ceiling
    is_waiting = part.group.cards.is_review & part.group.is_studied & ~part.was_answered_today
    return is_waiting & (part.intervals.recall_on(slice(None), 0) < ceiling)


def _budget_minutes(parts: Sequence[Material]) -> float:
    """Returns these cards' share of their presets' daily budgets, or 0 if a preset has none."""
    minutes = 0.0
    for part in parts:
        budget = part.intervals.policy.forecast.budget_minutes
        if not budget:
            return 0.0
        is_studied = part.group.is_studied
        minutes += budget * (is_studied & part.is_included).sum() / max(is_studied.sum(), 1)
    return minutes
