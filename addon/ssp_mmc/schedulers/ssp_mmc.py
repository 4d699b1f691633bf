"""Implements our scheduler, which looks each card up in a policy matrix and applies the limits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..memory.answer_times import TimeSpread
from ..memory.arrays import Array, Numbers, clamp
from ..memory.grades import GOOD
from ..memory.model import MAX_INTERVAL, MemoryModel
from ..policy.matrix import PolicyMatrix
from .button_order import GAP_SHARE, in_order
from .card_facts import CardFacts
from .limits import IntervalLimits
from .scheduler import Scheduler, by_copy


@dataclass(kw_only=True)
class SspMmc(Scheduler):
    model: MemoryModel
    matrix: PolicyMatrix
    # `price` is the price of forgetting, and `table` picks one of the matrix's tables. Both may
    # have one entry for each copy of a simulation.
    price: Numbers = 1.0
    table: Array | int = 0
    spread: TimeSpread = TimeSpread()  # With the default, all cards count as equally slow.
    interval_limits: IntervalLimits | None = None
    widening: Numbers = 1.0  # This multiplies the limits, for a user who chose to spend less time.
    retire_at: float = np.inf  # From this stability, a card gets the maximum interval.
    max_interval: int = MAX_INTERVAL

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.model, self.interval_limits.fsrs) if self.interval_limits else (self.model,)

    def intervals(self, cards: CardFacts) -> Array:
        limit = self.limits(cards)
        days = self._days_within(cards, limit)
        button = cards.answer.button
        if self.interval_limits and (rows := (button != GOOD).nonzero()[0]).size:
            as_if_good = cards.as_if_good(rows)
            good = self._days_within(as_if_good, self.limits(as_if_good))
            days[rows] = in_order(days[rows], grade=button[rows], good=good, gap_share=GAP_SHARE)
        return clamp(days, 1, limit)

    def limits(self, cards: CardFacts) -> Array:
        if not self.interval_limits:
            return np.full(len(cards), self.max_interval)
        # The best interval grows roughly as the square root of 1 / price, and so do the limits.
        widening = np.maximum(by_copy(self.widening, cards) / np.sqrt(cards.priority), 1)
        limit = np.floor(self.interval_limits.longest(cards) * widening)
        limit = np.minimum(limit, self.max_interval)
        return np.where(self._is_retired(cards), self.max_interval, limit)

    def unlimited_days(self, cards: CardFacts) -> Array:
        """Returns the matrix's intervals, before rounding, `limits` and the order of the buttons.

        Only the self-check's fallbacks are applied.
        """
        table = np.asarray(by_copy(self.table, cards), np.intp)
        days = self.matrix.interval(cards.states[self.model], self.card_price(cards), table)
        if self.interval_limits and self.interval_limits.fallbacks:
            time_factor = self.spread.expected_time_factor(cards.evidence)
            days = np.minimum(days, self.interval_limits.by_fallbacks(cards, time_factor))
        return days

    def card_price(self, cards: CardFacts) -> Array:
        """A card that takes twice as long, or matters half as much, gets half of the price."""
        time_factor = self.spread.expected_time_factor(cards.evidence)
        return by_copy(self.price, cards) * cards.priority / time_factor

    def _days_within(self, cards: CardFacts, limit: Array) -> Array:
        """Returns whole days within the limit, without regard to the other buttons."""
        days = np.where(self._is_retired(cards), MAX_INTERVAL, np.rint(self.unlimited_days(cards)))
        return clamp(days, 1, limit)

    def _is_retired(self, cards: CardFacts) -> Array:
        return self.model.stability(cards.states[self.model]) >= self.retire_at
