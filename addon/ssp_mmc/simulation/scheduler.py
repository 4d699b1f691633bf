"""What a scheduler sees of a simulation."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..memory.answer_times import Evidence
from ..memory.arrays import Array
from ..memory.model import State


class Cards(NamedTuple):
    """Every card at the start; a new card as it will be after its first day."""

    first_grade: Array  # 0 for a card that is already in study
    state: State  # as the scheduler believes it to be
    evidence: Evidence  # kept current during the run
    interval: Array  # Anki's own, 0 for a new card
    ease: Array
    priority: Array


class Answers(NamedTuple):
    cards: Array
    waited: Array
    grade: Array
    state: State  # after the answer


class Today(NamedTuple):
    """The cards that are in study on one day of a run with limits."""

    day: int
    due: Array
    last: Array
    state: State


class Scheduler(ABC):
    """`start` begins a run afresh. Both methods return days, which the simulator rounds."""

    @abstractmethod
    def start(self, cards: Cards) -> Array: ...

    @abstractmethod
    def answer(self, answers: Answers) -> Array: ...

    def agenda(self, today: Today) -> Array:
        """The cards to review, in order, for as long as the day's limits last."""
        cards = (today.due <= today.day).nonzero()[0]
        return cards[np.argsort(today.due[cards], kind="stable")]


class ByState(Scheduler):
    """A scheduler that needs to remember nothing but the memory state."""

    @abstractmethod
    def interval(self, cards: Array, state: State) -> Array: ...

    def start(self, cards: Cards) -> Array:
        self.cards = cards
        return self.interval(np.arange(len(cards.priority)), cards.state)

    def answer(self, answers: Answers) -> Array:
        return self.interval(answers.cards, answers.state)
