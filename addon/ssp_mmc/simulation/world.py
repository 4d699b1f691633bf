"""Describes everything about a simulation except the scheduler."""

from dataclasses import dataclass, replace
from math import inf

from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel
from .cards import SimulatedCards

FIVE_YEARS = 1825


@dataclass(frozen=True, kw_only=True)
class DailyLimits:
    """Holds the daily limits. Cards that do not fit have to wait, so a backlog can build up."""

    # This limits the expected time, because the learner must decide whether to stop before knowing
    # how the next answer will go.
    minutes: float = inf
    reviews: float = inf  # New cards count towards this limit too, as in Anki.
    new_first: bool = False
    spent_today: float = 0.0  # This many minutes of the first day are already used up.


@dataclass(frozen=True)
class World:
    learner: Learner
    cards: SimulatedCards
    days: int
    limits: DailyLimits = DailyLimits()
    max_interval: int = MAX_INTERVAL
    retire_at: float = inf  # A card that reaches this stability is never shown again.
    # After this many lapses, a card is suspended as a leech and counts as forgotten.
    suspend_at: float = inf
    seed: int = 0

    def sampled(self, size: int) -> "World":
        return replace(self, cards=self.cards.within(self.days).resampled(size))

    def under(self, model: MemoryModel) -> "World":
        """Returns the same world, with a learner whose memory follows `model`."""
        return replace(self, learner=self.learner.under(model))
