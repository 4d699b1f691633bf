"""Collects what a preset's review log says about the user's memory."""

from typing import NamedTuple

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.measurement import Measurement
from ..memory.model import SolvableModel, State
from .accuracy import Accuracy
from .curves import ForgettingCurve, Growth

_COSTLIEST = 10


class CostlyCard(NamedTuple):
    id: int
    stability: float
    seconds_to_come: float
    seconds_saved_by_splitting: float


class MemoryFindings(NamedTuple):
    model: SolvableModel
    curves: list[ForgettingCurve]
    growth: Growth | None
    # The keys are the models' titles. This is empty if there are too few reviews to test on.
    accuracy: dict[str, Accuracy]
    costliest: list[CostlyCard]
    card_texts: dict[int, str]


def costliest_cards(policy: CalibratedPolicy, measured: Measurement) -> list[CostlyCard]:
    cards = measured.cards
    difficulty, stability = state = cards.state(policy.learner.model)
    price = policy.solved.card_price(cards.facts)
    time_factor = policy.learner.spread.expected_time_factor(cards.facts.evidence)
    cost = time_factor * policy.matrix.cost(state, price)
    # Splitting a card is taken to double its stability. Two memories with stabilities Sa and Sb
    # combine to S = Sa Sb / (Sa + Sb), so two equal halves have 2 S each.
    split = time_factor * policy.matrix.cost(State(difficulty, 2 * stability), price)
    return [
        CostlyCard(
            id=int(measured.card_ids[card]),
            stability=stability[card],
            seconds_to_come=cost[card],
            seconds_saved_by_splitting=max(cost[card] - split[card], 0),
        )
        for card in np.argsort(-cost)[:_COSTLIEST]
    ]
