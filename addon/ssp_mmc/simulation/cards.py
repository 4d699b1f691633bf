"""Describes the cards that a simulation starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, inf

import numpy as np

from ..memory.arrays import Array, joined, select
from ..memory.model import GRADES, MemoryModel, State
from ..schedulers.card_facts import CardFacts


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulatedCards:
    """The arrays describe cards that are already in study; new cards are only counted."""

    facts: CardFacts  # The facts include states under the learner's model and the scheduler's.
    elapsed: Array  # This many days have passed since the last answer.
    lapses: Array
    due: Array  # The card is due this many days from now. It is negative for an overdue card.
    is_in_backlog: Array  # The card's deck has a backlog, so a reschedule has no room to move it.
    usual_seconds: float = inf  # The learner has recently studied this many seconds a day.
    new_cards: int = 0
    new_per_day: float = 0.0
    scale: float = 1.0  # Each simulated card stands for this many real ones.

    @staticmethod
    def of_new(cards: int, *, per_day: float) -> "SimulatedCards":
        none = np.zeros(0)
        return SimulatedCards(
            facts=CardFacts.of_new(0, {}),
            elapsed=none,
            lapses=none,
            due=none,
            is_in_backlog=none > 0,
            new_cards=cards,
            new_per_day=per_day,
        )

    @staticmethod
    def joined(parts: Sequence["SimulatedCards"]) -> "SimulatedCards":
        return replace(joined(parts), facts=CardFacts.joined([part.facts for part in parts]))

    def state(self, model: MemoryModel) -> State:
        return self.facts.states[model] if self.studied else model.first_state(GRADES).blank(0)

    def with_priority(self, priority: Array) -> "SimulatedCards":
        return replace(self, facts=replace(self.facts, priority=priority))

    def without_backlog(self) -> "SimulatedCards":
        """Returns the cards of a user who is about to catch up, so that all of them can move."""
        return replace(self, is_in_backlog=np.zeros(self.studied, bool))

    @property
    def studied(self) -> int:
        return len(self.elapsed)

    @property
    def size(self) -> int:
        return self.studied + self.new_cards

    def at(self, rows: Array) -> "SimulatedCards":
        return replace(select(self, rows), facts=self.facts.at(rows))

    def resampled(self, size: int) -> "SimulatedCards":
        """Returns a sample of `size` cards that stands for all of these cards.

        The cards in study are picked at even steps, in order of stability under the first model.
        """
        if not self.size:
            return self
        ratio = size / self.size
        studied = round(self.studied * ratio)
        places = ((np.arange(studied) + 0.5) * self.studied / max(studied, 1)).astype(int)
        if self.facts.states:
            model, state = next(iter(self.facts.states.items()))
            places = np.argsort(model.stability(state), kind="stable")[places]
        return replace(
            self.at(places),
            new_cards=size - studied,
            new_per_day=self.new_per_day * ratio,
            scale=self.scale / ratio,
        )

    def copies(self, count: int) -> "SimulatedCards":
        """Returns the cards with each one repeated `count` times in a row."""
        return replace(
            self.at(np.arange(self.studied).repeat(count)),
            new_cards=self.new_cards * count,
            new_per_day=self.new_per_day * count,
        )

    def within(self, days: int) -> "SimulatedCards":
        """Returns the cards without the new ones that would not be reached within `days`."""
        return replace(self, new_cards=min(self.new_cards, ceil(self.new_per_day * days)))

    def with_new(self, *, per_day: float, days: int) -> "SimulatedCards":
        """Replaces the new cards with `per_day` real cards a day, lasting for `days`."""
        rate = per_day / self.scale
        return replace(self, new_cards=round(rate * days), new_per_day=rate)


# These cards stand in for a learner who has too few of their own.
REFERENCE_CARDS = SimulatedCards.of_new(10_000, per_day=10)
