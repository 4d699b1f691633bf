"""The cards that a simulation starts from."""

from dataclasses import dataclass, replace
from math import ceil, inf

import numpy as np

from ..memory.arrays import Array, select
from ..memory.model import GRADES, MemoryModel, State
from ..schedulers.card_facts import CardFacts


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulatedCards:
    """The arrays describe cards that are already in study; new cards are only counted."""

    facts: CardFacts  # These have states under the learner's model and under the scheduler's.
    elapsed: Array  # days since the last answer
    lapses: Array
    present_due: Array  # days from now, under Anki's scheduler
    may_advance: Array  # not in a deck with a backlog
    usual_seconds: float = inf  # a day, lately
    new_cards: int = 0
    new_per_day: float = 0.0
    scale: float = 1.0  # real cards for each simulated one

    @staticmethod
    def of_new(cards: int, *, per_day: float) -> "SimulatedCards":
        none = np.zeros(0)
        return SimulatedCards(
            facts=CardFacts.of_new(0, {}),
            elapsed=none,
            lapses=none,
            present_due=none,
            may_advance=none > 0,
            new_cards=cards,
            new_per_day=per_day,
        )

    def state(self, model: MemoryModel) -> State:
        return self.facts.states[model] if self.studied else model.first_state(GRADES).blank(0)

    def with_priority(self, priority: Array) -> "SimulatedCards":
        return replace(self, facts=replace(self.facts, priority=priority))

    @property
    def studied(self) -> int:
        return len(self.elapsed)

    @property
    def size(self) -> int:
        return self.studied + self.new_cards

    def at(self, rows: Array) -> "SimulatedCards":
        return replace(select(self, rows), facts=self.facts.at(rows))

    def resampled(self, size: int) -> "SimulatedCards":
        """This many that stand for the same cards, evenly over the first model's stabilities."""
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
        """Each card so many times in a row."""
        return replace(
            self.at(np.arange(self.studied).repeat(count)),
            new_cards=self.new_cards * count,
            new_per_day=self.new_per_day * count,
        )

    def within(self, days: int) -> "SimulatedCards":
        """Without the new cards that would not be reached in that time."""
        return replace(self, new_cards=min(self.new_cards, ceil(self.new_per_day * days)))

    def with_new(self, *, per_day: float, days: int) -> "SimulatedCards":
        """With this many real new cards a day, for so many days."""
        rate = per_day / self.scale
        return replace(self, new_cards=round(rate * days), new_per_day=rate)


REFERENCE_CARDS = SimulatedCards.of_new(10_000, per_day=10)  # For a learner who has no cards.
