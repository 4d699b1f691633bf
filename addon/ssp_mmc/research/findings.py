"""What a preset's review log says about the user's memory."""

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
    accuracy: dict[str, Accuracy]  # by the model's title; empty if there is too little to test on
    costliest: list[CostlyCard]
    card_texts: dict[int, str]


def costliest_cards(policy: CalibratedPolicy, measured: Measurement) -> list[CostlyCard]:
    cards = measured.cards
    difficulty, stability = state = cards.state(policy.learner.model)
    price = policy.solved.card_price(cards.facts)
    time_factor = policy.learner.spread.expected_time_factor(cards.facts.evidence)
    cost = time_factor * policy.matrix.cost(state, price)
    # Two equal memories that join to stability S have 2 S each, as S = Sa Sb / (Sa + Sb).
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
