"""The one interface that answers the question: which interval does this card get?"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..memory.arrays import Array, Numbers, clamp
from ..memory.model import MAX_INTERVAL, MemoryModel
from .card_facts import CardFacts


class Scheduler(ABC):
    is_ankis = False  # Whether Anki gives these intervals by itself.
    waits_for_room = False  # Whether a card that it wants sooner must wait for a day with room.

    @property
    def models(self) -> Sequence[MemoryModel]:
        """The memory models under which it needs the cards' states."""
        return ()

    @abstractmethod
    def intervals(self, cards: CardFacts) -> Array:
        """The days from each card's last answer to its next review, before fuzz."""

    def limits(self, cards: CardFacts) -> Array:
        """The longest interval that fuzz may give each card."""
        return np.full(len(cards), MAX_INTERVAL)

    def start(self, cards: CardFacts) -> Array:
        """Begins a simulation, and returns the intervals that the cards start with."""
        return self.intervals(cards)

    def remember(self, cards: CardFacts, answered: CardFacts, intervals: Array) -> None:  # noqa: B027
        """Lets it note in `cards` which intervals it has given to the `answered` ones."""


class AnkiScheduler(Scheduler):
    """One of Anki's own. Where Anki has really given a card an interval, that interval stands."""

    is_ankis = True
    max_interval: int

    @abstractmethod
    def would_give(self, cards: CardFacts) -> Array: ...

    def intervals(self, cards: CardFacts) -> Array:
        days = self.would_give(cards)
        if (given := cards.answer.ankis_interval) is not None:
            days = np.where(np.isnan(given), days, given)
        return clamp(np.rint(days), 1, self.max_interval)

    def limits(self, cards: CardFacts) -> Array:
        return np.full(len(cards), self.max_interval)


def by_copy(values: ArrayLike, cards: CardFacts) -> Numbers:
    """A simulation can run several copies of its cards at once, with one value for each copy."""
    each = np.ravel(values)
    return each[0] if each.size == 1 else each[cards.number % each.size]
