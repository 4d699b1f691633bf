"""Picks today's cards for an exam, from their present states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..cards.intervals import CardIntervals
from ..cards.measurement import simulated_cards
from ..cards.siblings import Siblings
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array, joined
from ..memory.model import MemoryModel
from ..schedulers.anki_fsrs import AnkiFsrs
from ..schedulers.card_facts import CardFacts
from ..simulation.cards import SimulatedCards
from ..simulation.world import DailyLimits, World
from .exam_forecast import ExamWorld
from .exam_scheduler import if_worthwhile, new_card_worth, review_worth

# A session's search lists at most this many new cards, and as many studied ones, because sync sends
# the whole list whenever the deck changes.
_MOST_LISTED = 2500


class ExamSession(NamedTuple):
    """The contents of the filtered deck that holds today's cards for an exam."""

    exam: str  # This is the exam's key.
    name: str
    search: str  # This finds the exam's cards by ids, for rebuilding the deck on a phone.
    reviews: Array  # `reviews` and `new_cards` hold card ids.
    new_cards: Array
    usual_reviews: int  # These two daily limits apply when the deck is rebuilt on a phone.
    usual_new_cards: int

    @property
    def size(self) -> int:
        return len(self.reviews) + len(self.new_cards)


@dataclass(frozen=True, kw_only=True)
class ExamCards:
    """An exam's cards in one preset."""

    intervals: CardIntervals
    is_material: Array  # The exam's search finds the card, and the card is not suspended.
    is_free: Array  # The card is not in another filtered deck.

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

    def worth_and_seconds(self, days_left: int) -> tuple[Array, Array]:
        """Returns the exam-day recall that each card adds per second, and its expected seconds.

        The gain is 0 for a card that cannot go into today's session.
        """
        group = self.group
        own = self.intervals
        learner = own.policy.learner
        is_on_offer = self.is_material & self.is_free & ~group.cards.is_buried
        as_new = new_card_worth(learner, days_left) * own.priority * is_on_offer
        worth = if_worthwhile(learner, as_new)
        seconds = np.full(len(worth), learner.new_card_cost)
        rows = np.flatnonzero(is_on_offer & group.is_studied)
        waited = own.elapsed[rows]
        worth[rows] = review_worth(learner, own.facts.at(rows), waited=waited, days_left=days_left)
        recall = learner.model.recall(own.state.at(rows), waited)
        seconds[rows] = own.time_factor[rows] * learner.expected_seconds(recall)
        return worth, seconds


def pick_cards(
    parts: Sequence[ExamCards], *, days_left: int, minutes: float
) -> tuple[Array, Array]:
    """Returns the ids of the best reviews and new cards that fit in today's remaining minutes."""
    gain, seconds = map(
        np.concatenate, zip(*(part.worth_and_seconds(days_left) for part in parts), strict=True)
    )
    cards = joined([part.group.cards for part in parts])
    buries = np.concatenate(
        [np.full(len(part.is_free), part.group.preset.buries_siblings) for part in parts]
    )
    was_answered = np.concatenate(
        [(p.group.histories.length > 0) & (p.group.last_day == 0) for p in parts]
    )
    gain[buries & np.isin(cards.note, cards.note[was_answered])] = 0
    # New cards tie on gain, so their `due` position puts them in Anki's order.
    rows = np.lexsort((cards.due, -gain))[: np.count_nonzero(gain)]
    rows = rows[Siblings(cards.note).one_a_note(rows) | ~buries[rows]]
    seconds_left = 60 * minutes - sum(part.seconds_spent_today for part in parts)
    rows = rows[np.cumsum(seconds[rows]) <= seconds_left]
    return cards.id[rows[~cards.is_new[rows]]], cards.id[rows[cards.is_new[rows]]]


def cards_for_rebuilding(parts: Sequence[ExamCards], *, days_left: int) -> Array:
    """Returns the ids of the next new cards and of the studied cards weakest on exam day."""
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
    """Returns the simulation of an exam whose cards may be in several presets.

    Each card starts from its state under its own preset. From then on, all cards follow the learner
    and the options of the first part's preset.
    """
    policy = parts[0].intervals.policy
    preset = parts[0].group.preset
    voters = policy.problem.voters
    studied = [_studied_cards(part, voters) for part in parts]
    unseen = sum(int(part.is_unseen.sum()) for part in parts)
    cards = replace(
        joined(studied),
        facts=CardFacts.joined([own.facts for own in studied]),
        new_cards=unseen,
        new_per_day=unseen,  # A filtered deck ignores Anki's daily limits.
    )
    spent = sum(part.seconds_spent_today for part in parts) / 60
    share = min(cards.size / max(preset_size, 1), 1)
    return ExamWorld(
        world=World(
            policy.learner,
            cards,
            max(days, 1),
            DailyLimits(minutes=minutes, new_first=True, spent_today=spent),
        ),
        other_models=policy.problem.other_models,
        ordinary=DailyLimits(
            minutes=minutes, reviews=max(share * preset.reviews_per_day, 1), spent_today=spent
        ),
        ordinary_new_per_day=share * preset.new_per_day,
        ordinary_scheduler=AnkiFsrs(policy.learner.model, preset.baseline.retention),
    )


def _studied_cards(part: ExamCards, voters: tuple[MemoryModel, ...]) -> SimulatedCards:
    """Returns the part's studied cards, for a simulation under the models in `voters`.

    The states are computed with the part's own models, and stored under the matching `voters`.
    """
    own = part.intervals
    models = own.policy.problem.voters
    if not own.policy.problem.other_models:  # Until its first fit, a preset has only one model.
        models = (own.policy.learner.model, *voters[1:])
    cards = simulated_cards(part.group, models, own.policy.times)
    cards = cards.with_priority(own.priority * part.is_free).at(part.is_material & ~part.is_unseen)
    pairs = zip(voters, models, strict=False)
    states = {voter: cards.facts.states[model] for voter, model in pairs}
    return replace(cards, facts=replace(cards.facts, states=states))
