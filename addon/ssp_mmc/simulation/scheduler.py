"""What a scheduler sees of a simulation."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..memory.answer_times import Evidence
from ..memory.arrays import Array, Rows
from ..memory.model import MemoryModel, State

States = Mapping[MemoryModel, State]


class Cards(NamedTuple):
    """Every card at the start; a new card as it will be after its first day."""

    first_grade: Array  # 0 for a card that is already in study
    states: States
    evidence: Evidence  # kept current during the run, up to the answer before the last
    interval: Array  # Anki's own, 0 for a new card
    ease: Array
    priority: Array
    longest_recalled: Array
    copy: Array  # which copy of the world the card is in


class Answers(NamedTuple):
    cards: Array
    waited: Array
    grade: Array
    before: States
    after: States


class Today(NamedTuple):
    """The cards that are in study on one day of a run with limits."""

    day: int
    due: Array
    last: Array
    states: States


class Agenda(NamedTuple):
    cards: Array  # to review, in order, for as long as the day's limits last
    ahead_of_new: int = 0  # so many come before the new cards, even where those go first


class Scheduler(ABC):
    """`start` begins a run afresh. Both methods return days, which the simulator rounds."""

    waits_for_room = False  # before it brings a card in study sooner than Anki would

    @property
    def models(self) -> Sequence[MemoryModel]:
        """Those under which it needs the cards' states. The learner may obey another."""
        return ()

    @abstractmethod
    def start(self, cards: Cards) -> Array: ...

    @abstractmethod
    def answer(self, answers: Answers) -> Array: ...

    def agenda(self, today: Today) -> Agenda:
        cards = (today.due <= today.day).nonzero()[0]
        return Agenda(cards[np.argsort(today.due[cards], kind="stable")])


def states_at(states: States, rows: Rows) -> States:
    return {model: state.at(rows) for model, state in states.items()}
