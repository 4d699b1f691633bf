"""Which cards a learner takes on a day, when a limit may stop them before the end."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..schedulers.card_facts import CardFacts


class Today(NamedTuple):
    """The cards that are in study on one day of a simulation."""

    day: int
    cards: CardFacts
    due: Array
    last: Array  # The day of each card's last answer.


class Agenda(NamedTuple):
    cards: Array  # These are reviewed in order, for as long as the day's limits last.
    ahead_of_new: int = 0  # This many of them come first, even where new cards usually do.


class PicksCards(ABC):
    """For a scheduler that chooses each day's cards itself, and not by their due dates."""

    @abstractmethod
    def agenda(self, today: Today) -> Agenda: ...


def oldest_due_first(today: Today) -> Agenda:
    """Anki's default order."""
    cards = (today.due <= today.day).nonzero()[0]
    return Agenda(cards[np.argsort(today.due[cards], kind="stable")])
