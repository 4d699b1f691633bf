"""Fills a study session: a filtered deck of the cards that are worth most in today's minutes.

Exams and catching up share this code. They differ only in how they rank the cards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..cards.intervals import CardIntervals
from ..cards.siblings import Siblings
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array, joined

_UNUSED_SHARE = 0.1  # A session may leave this share of its minutes unused.


class PickedCards(NamedTuple):
    reviews: Array  # `reviews` and `new_cards` hold card ids, the most valuable first.
    new_cards: Array
    minutes: float  # This is how long the cards are expected to take.


class RebuildRule(NamedTuple):
    """Says which cards Anki's Rebuild button takes on a later day, for example on a phone."""

    search: str  # This must hold nothing that the user typed, because it is exported with the deck.
    limit: int
    weakest_first: bool = False  # Otherwise the cards are taken in the order of their due dates.


class StudySession(NamedTuple):
    key: str  # Sessions with the same key use the same filtered deck.
    name: str
    cards: PickedCards
    rebuild_rules: tuple[RebuildRule, ...]

    @property
    def size(self) -> int:
        return len(self.cards.reviews) + len(self.cards.new_cards)


@dataclass(frozen=True, kw_only=True)
class Material:
    """The cards of one preset from which a session is picked."""

    intervals: CardIntervals
    is_included: Array  # The session's search finds the card, and the card is not suspended.
    is_free: Array  # The card is not in another filtered deck.

    @property
    def group(self) -> PresetCards:
        return self.intervals.group

    @property
    def is_unseen(self) -> Array:
        return self.is_included & ~self.group.is_studied

    @property
    def is_on_offer(self) -> Array:
        return self.is_included & self.is_free & ~self.group.cards.is_buried

    @property
    def was_answered_today(self) -> Array:
        return (self.group.histories.length > 0) & (self.group.last_day == 0)

    def review_seconds(self, rows: Array) -> Array:
        """Returns how long each of these studied cards is expected to take today."""
        own = self.intervals
        return own.time_factor[rows] * own.policy.learner.expected_seconds(own.recall_on(rows, 0))


class Ranking(NamedTuple):
    """Each array has an entry for each card of one `Material`."""

    worth: Array  # The highest goes first. A card whose worth is 0 stays out of the session.
    seconds: Array


def fill_session(
    parts: Sequence[Material], rankings: Sequence[Ranking], *, minutes: float
) -> PickedCards:
    """Returns the best cards that fit in these minutes."""
    worth, seconds = map(np.concatenate, zip(*rankings, strict=True))
    cards = joined([part.group.cards for part in parts])
    buries = np.concatenate(
        [np.full(len(part.is_free), part.group.preset.buries_siblings) for part in parts]
    )
    was_answered = np.concatenate([part.was_answered_today for part in parts])
    worth[buries & ~was_answered & np.isin(cards.note, cards.note[was_answered])] = 0
    # New cards tie on worth, so their `due` position puts them in Anki's order.
    rows = np.flatnonzero(worth)
    rows = rows[np.lexsort((cards.due[rows], -worth[rows]))]
    rows = rows[Siblings(cards.note).one_a_note(rows) | ~buries[rows]]
    rows = rows[_fitting(seconds[rows], 60 * minutes)]
    is_new = cards.is_new[rows]
    return PickedCards(
        reviews=cards.id[rows[~is_new]],
        new_cards=cards.id[rows[is_new]],
        minutes=float(seconds[rows].sum() / 60),
    )


def _fitting(seconds: Array, available: float) -> Array:
    """Returns a mask of the first cards that fit in the available seconds.

    A long card that does not fit is passed over, so that it cannot leave much of the time unused.
    """
    is_taken = np.zeros(len(seconds), bool)
    left = available
    while left > _UNUSED_SHARE * available:
        rows = np.flatnonzero(~is_taken & (seconds <= left))
        rows = rows[np.cumsum(seconds[rows]) <= left]
        if not rows.size:
            break
        is_taken[rows] = True
        left -= seconds[rows].sum()
    return is_taken
