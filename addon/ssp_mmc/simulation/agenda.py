"""Decides the order of a day's cards, which matters when a daily limit cuts the day short."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..schedulers.card_facts import CardFacts


class Today(NamedTuple):
    """Describes the cards that are in study on one day of a simulation."""

    day: int
    cards: CardFacts
    due: Array
    last: Array  # This is the day of each card's last answer.


class Agenda(NamedTuple):
    cards: Array  # These cards are reviewed in order, until a daily limit is reached.
    # This many of the cards have their time reserved before any goes to new cards.
    ahead_of_new: int = 0


class PicksCards(ABC):
    """A scheduler inherits this if it chooses each day's cards itself, and not by due date."""

    @abstractmethod
    def agenda(self, today: Today) -> Agenda: ...


def oldest_due_first(due: Array, day: int) -> Agenda:
    """Returns the due cards in Anki's default order."""
    cards = (due <= day).nonzero()[0]
    # On 16-bit integers, numpy's stable sort is a fast radix sort.
    return Agenda(cards[np.argsort(due[cards].astype(np.int16), kind="stable")])
