"""Defines the interface that every scheduler implements to give cards their intervals."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..memory.arrays import Array, Numbers, clamp
from ..memory.model import MAX_INTERVAL, MemoryModel
from .card_facts import CardFacts


class Scheduler(ABC):
    is_ankis = False  # This is true if Anki gives these intervals by itself.

    @property
    def models(self) -> Sequence[MemoryModel]:
        """Returns the memory models under which this scheduler needs the cards' states."""
        return ()

    @abstractmethod
    def intervals(self, cards: CardFacts) -> Array:
        """Returns the days from each card's last answer to its next review, before fuzz."""

    def limits(self, cards: CardFacts) -> Array:
        """Returns the longest interval that fuzz may give each card."""
        return np.full(len(cards), MAX_INTERVAL)

    def start(self, cards: CardFacts) -> Array:
        """Begins a simulation, and returns the intervals that the cards start with."""
        return self.intervals(cards)

    def remember(self, cards: CardFacts, answered: CardFacts, intervals: Array) -> None:  # noqa: B027
        """Lets a scheduler store in `cards` the intervals that it gave the `answered` cards."""


class AnkiScheduler(Scheduler):
    """Reproduces one of Anki's schedulers. An interval that Anki really gave takes precedence."""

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
    """Returns the value for each card, from either a single value or one for each copy.

    A simulation can run several copies of its cards at once, each with different settings.
    """
    each = np.ravel(values)
    if each.size == 1:
        return each.item()
    return each.astype(cards.priority.dtype)[cards.number % each.size]
