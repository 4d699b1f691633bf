"""Picks today's cards for an exam, from their present states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, joined
from ..memory.model import State
from ..simulation.fixed_retention import FixedRetention
from ..simulation.for_exam import least_gain, new_card_gain, review_gain
from ..simulation.world import Limits, World
from .card_intervals import CardIntervals
from .cards import PresetCards
from .exam import ExamWorld
from .measurement import simulated_cards
from .siblings import Siblings

_MOST_LISTED = (
    2500  # Of new cards, and of studied ones. The list is sent whenever the deck changes.
)


class ExamSession(NamedTuple):
    """A filtered deck."""

    exam: str  # the exam's key
    name: str
    search: str  # It finds the exam's cards by ids, for rebuilding the deck on a phone.
    reviews: Array  # card ids
    new_cards: Array
    usual_reviews: int  # a day; these two are for rebuilding it on a phone
    usual_new_cards: int

    @property
    def size(self) -> int:
        return len(self.reviews) + len(self.new_cards)


@dataclass(frozen=True, kw_only=True)
class ExamCards:
    """An exam's cards in one preset."""

    intervals: CardIntervals
    is_material: Array  # found by its search, and not suspended
    is_free: Array  # not in another filtered deck

    @property
    def group(self) -> PresetCards:
        return self.intervals.group

    @property
    def is_unseen(self) -> Array:
        return self.is_material & ~self.group.is_studied

    @property
    def seconds_spent_today(self) -> float:
        histories = self.group.histories
        is_today = (histories.age == 0) & self.is_material[histories.card]
        return float(self.intervals.policy.times.seconds(histories.taken_ms[is_today]).sum())

    def offers(self, days_left: int) -> tuple[Array, Array]:
        """For each card, the recall that it adds a second (0 if not on offer), and its seconds."""
        group = self.group
        own = self.intervals
        learner = own.policy.learner
        is_on_offer = self.is_material & self.is_free & ~group.cards.is_buried
        gain = new_card_gain(learner, days_left) * own.priority * is_on_offer
        seconds = np.full(len(gain), learner.new_card_cost)
        rows = np.flatnonzero(is_on_offer & group.is_studied)
        state = own.state.at(rows)
        waited = own.elapsed[rows]
        worth = own.priority[rows] / own.time_factor[rows]
        gain[rows] = worth * review_gain(learner, state, waited=waited, days_left=days_left)
        seconds[rows] = own.time_factor[rows] * learner.expected_seconds(
            learner.model.recall(state, waited)
        )
        return gain * (gain > least_gain(learner)), seconds


def pick_cards(
    parts: Sequence[ExamCards], *, days_left: int, minutes: float
) -> tuple[Array, Array]:
    """The ids of the reviews and of the new cards that fit in what is left of these minutes."""
    gain, seconds = map(
        np.concatenate, zip(*(part.offers(days_left) for part in parts), strict=True)
    )
    cards = joined([part.group.cards for part in parts])
    buries = np.concatenate(
        [np.full(len(part.is_free), part.group.preset.buries_siblings) for part in parts]
    )
    was_answered = np.concatenate(
        [(p.group.histories.length > 0) & (p.group.last_day == 0) for p in parts]
    )
    gain[buries & np.isin(cards.note, cards.note[was_answered])] = 0
    # New cards gain alike, and come in Anki's order.
    rows = np.lexsort((cards.due, -gain))[: np.count_nonzero(gain)]
    rows = rows[Siblings(cards.note).one_a_note(rows) | ~buries[rows]]
    seconds_left = 60 * minutes - sum(part.seconds_spent_today for part in parts)
    rows = rows[np.cumsum(seconds[rows]) <= seconds_left]
    return cards.id[rows[~cards.is_new[rows]]], cards.id[rows[cards.is_new[rows]]]


def cards_for_rebuilding(parts: Sequence[ExamCards], *, days_left: int) -> Array:
    """The ids of the next new cards, and of the studied cards that would be weakest on the day."""
    cards = joined([part.group.cards for part in parts])
    is_material = np.concatenate([part.is_material for part in parts])
    is_unseen = np.concatenate([part.is_unseen for part in parts])
    recall = np.concatenate([part.intervals.recall_on(slice(None), days_left) for part in parts])
    unseen = np.flatnonzero(is_unseen)
    studied = np.flatnonzero(is_material & ~is_unseen)
    next_new = unseen[np.argsort(cards.due[unseen], kind="stable")][:_MOST_LISTED]
    weakest = studied[np.argsort(recall[studied], kind="stable")][:_MOST_LISTED]
    return np.sort(cards.id[np.append(next_new, weakest)])


def exam_world(
    parts: Sequence[ExamCards], *, days: int, minutes: float, preset_size: int
) -> ExamWorld:
    """Each card has its own preset's states. The first part's preset speaks for the future."""
    policy = parts[0].intervals.policy
    preset = parts[0].group.preset
    voters = policy.problem.voters
    studied = []
    states = []
    for part in parts:
        own = part.intervals
        # Until its first fit, a preset has one model only.
        models = (
            own.policy.problem.voters
            if own.policy.problem.critics
            else (own.policy.learner.model, *voters[1:])
        )
        rows = part.is_material & ~part.is_unseen
        studied.append(
            simulated_cards(part.group, models, own.policy.times, own.priority * part.is_free).at(
                rows
            )
        )
        states.append([studied[-1].states[model] for model in models[: len(voters)]])
    unseen = sum(int(part.is_unseen.sum()) for part in parts)
    cards = replace(
        joined(studied),
        states=dict(zip(voters, map(State.joined, zip(*states, strict=True)), strict=True)),
        new_cards=unseen,
        new_per_day=unseen,  # a filtered deck ignores Anki's limits
    )
    spent = sum(part.seconds_spent_today for part in parts) / 60
    share = min(cards.size / max(preset_size, 1), 1)
    return ExamWorld(
        world=World(
            policy.learner,
            cards,
            max(days, 1),
            Limits(minutes=minutes, new_first=True, spent_today=spent),
        ),
        critics=policy.problem.critics,
        ordinary=Limits(
            minutes=minutes, reviews=max(share * preset.reviews_per_day, 1), spent_today=spent
        ),
        ordinary_new_per_day=share * preset.new_per_day,
        ordinary_scheduler=FixedRetention(policy.learner.model, preset.baseline.retention),
    )
