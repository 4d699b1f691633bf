"""Lets a simulated learner take their due cards in the order of a catch-up session."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array
from ..memory.model import MemoryModel
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from ..schedulers.urgency import Urgency
from .agenda import Agenda, PicksCards, Today, oldest_due_first


@dataclass
class UrgentFirst(Scheduler, PicksCards):
    """Gives the intervals of another scheduler, and takes the due cards by their urgency."""

    scheduler: Scheduler
    urgency: Urgency
    session_days: Container[int]  # On any other day, the cards come in Anki's order.

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (*self.scheduler.models, *self.urgency.models)

    def intervals(self, cards: CardFacts) -> Array:
        return self.scheduler.intervals(cards)

    def remember(self, cards: CardFacts, answered: CardFacts, intervals: Array) -> None:
        self.scheduler.remember(cards, answered, intervals)

    def agenda(self, today: Today) -> Agenda:
        if today.day not in self.session_days:
            return oldest_due_first(today.due, today.day)
        due = np.flatnonzero(today.due <= today.day)
        last = today.last[due]
        urgency = self.urgency.of(
            today.cards.at(due),
            elapsed=today.day - last,
            interval=np.maximum(today.due[due] - last, 1),
        )
        return Agenda(due[np.argsort(-urgency)])
