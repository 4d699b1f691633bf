"""Reproduces Anki's FSRS without its fuzz. It reviews every card at the same chance of recall."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ..memory.arrays import Array
from ..memory.model import MAX_INTERVAL, MemoryModel
from .card_facts import CardFacts
from .scheduler import AnkiScheduler, by_copy


@dataclass
class AnkiFsrs(AnkiScheduler):
    model: MemoryModel
    retention: float
    _: KW_ONLY
    max_interval: int = MAX_INTERVAL
    # This multiplies the intervals. It may have one entry for each copy of a simulation.
    stretch: Sequence[float] = (1.0,)

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.model,)

    def would_give(self, cards: CardFacts) -> Array:
        days = self.model.days_until(cards.states[self.model], self.retention)
        return by_copy(self.stretch, cards) * days
