"""Estimates how much study time single cards will take in the coming year."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..simulation.answer_log import simulated_answers
from ..simulation.cards import SimulatedCards
from ..simulation.world import YEAR, World
from .calibrated_policy import CalibratedPolicy

_SUSPECTS = 150
_OTHERS = 150
_LIVES = 24  # Each card is simulated this many times.


class CardCosts(NamedTuple):
    rows: Array  # These are the places of the costliest cards, with the costliest first.
    minutes: Array
    usual_minutes: float  # An average card takes this long.


def card_costs(policy: CalibratedPolicy, cards: SimulatedCards) -> CardCosts:
    """Simulates the cards that the solver finds costliest, and a sample of all the others."""
    state = cards.state(policy.learner.model)
    time_factor = policy.learner.spread.expected_time_factor(cards.facts.evidence)
    cost = time_factor * policy.matrix.cost(state, policy.solved.card_price(cards.facts))
    suspects, others = np.split(np.argsort(-cost), [_SUSPECTS])
    sample = others[:: len(others) // _OTHERS + 1]

    rows = np.append(suspects, sample)
    lives = replace(cards, new_cards=0, new_per_day=0).at(rows).copies(_LIVES)
    world = World(policy.learner, lives, YEAR, max_interval=policy.problem.bounds.max_interval)
    answers, _cards = simulated_answers(world, policy.scheduler)
    seconds = np.bincount(answers.card // _LIVES, answers.expected_seconds, len(rows))
    of_suspects, of_sample = np.split(seconds / _LIVES / 60, [len(suspects)])

    total = of_suspects.sum() + of_sample.sum() * len(others) / max(len(sample), 1)
    order = np.argsort(-of_suspects)
    return CardCosts(suspects[order], of_suspects[order], float(total / cards.studied))
