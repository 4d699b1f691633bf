"""Ranks cards for a user who has no time for all of them."""

from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array, clamp
from ..memory.learner import Learner
from ..memory.model import MemoryModel, State
from ..policy.break_even import break_even_prices
from .card_facts import CardFacts

# The model believes that a long overdue card can wait for ever. In case it is wrong, we lean this
# strongly towards such cards.
_LEAN_TO_OVERDUE = 0.2
_NEAR_DAYS = 45.0  # What a review adds within this many days counts as its quick gain.
_LEAST_GAIN = 1e-3  # In card-days.
_RECALL_RANGE = (0.02, 0.9999)


@dataclass(frozen=True)
class Urgency:
    learner: Learner
    other_models: tuple[MemoryModel, ...] = ()  # These help to judge how well a card is known now.

    @property
    def models(self) -> tuple[MemoryModel, ...]:
        return (self.learner.model, *self.other_models)

    def of(self, cards: CardFacts, *, elapsed: Array, interval: Array) -> Array:
        """Returns how urgent each card is, `elapsed` days after its last answer.

        The highest goes first. Values from different presets can be compared. What a review is
        worth over the years counts for one half, and what it adds in the next weeks for the other.
        """
        elapsed = np.maximum(elapsed, 1)
        state = self._agreed_state(cards, elapsed)
        log_price = break_even_prices(self.learner).log_price(state, elapsed)
        worth = (np.log(self._quick_gain(state, elapsed)) - log_price) / 2
        time_factor = self.learner.spread.expected_time_factor(cards.evidence)
        lean = _LEAN_TO_OVERDUE * np.log(elapsed / interval)
        return worth + lean - np.log(time_factor / cards.priority)

    def _quick_gain(self, state: State, elapsed: Array) -> Array:
        """Returns the days of recall that a review today adds in the next weeks, per second."""
        model = self.learner.model
        recall = model.recall(state, elapsed)
        near = np.full(len(elapsed), _NEAR_DAYS)
        branches = self.learner.branches(state, recall)
        reviewed = sum(
            branch.chance * model.recalled_days(branch.state, near) for branch in branches
        )
        recalled_so_far = model.recalled_days(state, elapsed)
        left_alone = model.recalled_days(state, elapsed + near) - recalled_so_far
        gain = np.maximum(reviewed - left_alone, _LEAST_GAIN)
        return gain / self.learner.expected_seconds(recall)

    def _agreed_state(self, cards: CardFacts, elapsed: Array) -> State:
        """Returns the planning model's states, corrected to give the mean recall of all models."""
        planner = self.learner.model
        state = cards.states[planner]
        recall = np.mean(
            [model.recall(cards.states[model], elapsed) for model in self.models], axis=0
        )
        days_to_that_recall = planner.days_until(state, clamp(recall, *_RECALL_RANGE))
        difficulty, stability = state
        return State(difficulty, stability * elapsed / days_to_that_recall)
