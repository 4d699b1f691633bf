"""Everything about a simulation but the scheduler."""

from dataclasses import dataclass, replace
from math import inf

from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel
from .cards import SimulatedCards

FIVE_YEARS = 1825


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A day's limits. What does not fit waits, so a backlog builds up."""

    minutes: float = inf  # expected, since the learner stops before knowing the next answer
    reviews: float = inf  # new cards count too, as in Anki
    new_first: bool = False
    spent_today: float = 0.0  # minutes of the first day that are already gone


@dataclass(frozen=True)
class World:
    learner: Learner
    cards: SimulatedCards
    days: int
    limits: Limits = Limits()
    max_interval: int = MAX_INTERVAL
    retire_at: float = inf  # a card at this stability is never shown again
    suspend_at: float = inf  # so many lapses make a card a leech, which counts as lost
    seed: int = 0

    def sampled(self, size: int) -> "World":
        return replace(self, cards=self.cards.within(self.days).resampled(size))

    def under(self, model: MemoryModel) -> "World":
        """With a learner who obeys this model."""
        return replace(self, learner=self.learner.under(model))
