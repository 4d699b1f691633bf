"""Keeps our intervals near what FSRS gives, and near what the card has shown that it can do."""

from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array
from ..memory.model import EASY, MemoryModel
from .button_order import GAP_SHARE
from .card_facts import CardFacts

TIMES_FSRS = 3
TIMES_LONGEST_RECALLED = 5
ALWAYS_ALLOWED = 60  # This many days are allowed, however short the longest gap recalled.

# The kinds of card on which we depart most from Anki. The self-check can fall back on each.
HARD_CARDS, SLOW_CARDS, FEWER_STEPS = "hard", "slow", "steps"
SLOW_FROM = 1.25  # A card is slow if it takes this many times the usual time.


@dataclass(frozen=True, kw_only=True)
class IntervalLimits:
    fsrs: MemoryModel  # This has Anki's own parameters.
    retention: float
    fallbacks: tuple[str, ...] = ()

    def longest(self, cards: CardFacts) -> Array:
        """The limit for each card, before the user's own choices widen it."""
        is_easy = cards.answer.button == EASY
        by_past = np.maximum(TIMES_LONGEST_RECALLED * cards.longest_recalled, ALWAYS_ALLOWED)
        by_fsrs = TIMES_FSRS * np.maximum(np.rint(self._fsrs_days(cards)), 1)
        # Both limits can be the same for every button, so the others must leave room for Easy.
        by_past = np.where(is_easy, by_past, np.floor(by_past / (1 + GAP_SHARE)))
        return np.minimum(by_fsrs - ~is_easy, by_past)

    def by_fallbacks(self, cards: CardFacts, time_factor: Array) -> Array:
        """Cards of a kind on which we have fallen back wait no longer than under FSRS."""
        is_slow = time_factor >= SLOW_FROM
        falls_back = np.where(is_slow, SLOW_CARDS in self.fallbacks, HARD_CARDS in self.fallbacks)
        return np.where(falls_back, self._fsrs_days(cards), np.inf)

    def _fsrs_days(self, cards: CardFacts) -> Array:
        return self.fsrs.days_until(cards.states[self.fsrs], self.retention)
