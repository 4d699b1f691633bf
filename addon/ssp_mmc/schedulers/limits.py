"""Limits our intervals to a multiple of FSRS's, and of the longest gap that a card survived."""

from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array
from ..memory.grades import EASY
from ..memory.model import MemoryModel
from .button_order import GAP_SHARE
from .card_facts import CardFacts

TIMES_FSRS = 3
TIMES_LONGEST_RECALLED = 5
ALWAYS_ALLOWED = 60  # This many days are allowed, however short the longest gap recalled.

# We depart most from Anki on these kinds of card. If the self-check finds that one kind is recalled
# worse than predicted, that kind can fall back to Anki's behaviour.
HARD_CARDS, SLOW_CARDS, FEWER_STEPS = "hard", "slow", "steps"
SLOW_FROM = 1.25  # A card is slow if it takes this many times the usual time.


@dataclass(frozen=True, kw_only=True)
class IntervalLimits:
    fsrs: MemoryModel  # This model has Anki's own parameters.
    retention: float
    fallbacks: tuple[str, ...] = ()

    def longest(self, cards: CardFacts) -> Array:
        """Returns each card's longest allowed interval, before the user's choices widen it."""
        is_easy = cards.answer.button == EASY
        by_past = np.maximum(TIMES_LONGEST_RECALLED * cards.longest_recalled, ALWAYS_ALLOWED)
        by_fsrs = TIMES_FSRS * np.maximum(np.rint(self._fsrs_days(cards)), 1)
        # Either limit can be the same for every button. Both are therefore lowered for the buttons
        # other than Easy, so that Easy can still be the longest.
        by_past = np.where(is_easy, by_past, np.floor(by_past / (1 + GAP_SHARE)))
        return np.minimum(by_fsrs - ~is_easy, by_past)

    def by_fallbacks(self, cards: CardFacts, time_factor: Array) -> Array:
        """Returns FSRS's interval as the limit for kinds of card in `fallbacks`, else infinity."""
        is_slow = time_factor >= SLOW_FROM
        falls_back = np.where(is_slow, SLOW_CARDS in self.fallbacks, HARD_CARDS in self.fallbacks)
        return np.where(falls_back, self._fsrs_days(cards), np.inf)

    def _fsrs_days(self, cards: CardFacts) -> Array:
        return self.fsrs.days_until(cards.states[self.fsrs], self.retention)
