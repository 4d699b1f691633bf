"""Finds the price of forgetting from which a card is worth reviewing today rather than later.

A card with a low break-even price repays its review even if knowledge is worth little. So someone
who is short of time should take it first.
"""

from functools import lru_cache

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..memory.model import State
from .goals.knowledge import SameKnowledge
from .matrix import Grid
from .solver import Bounds, costs_of_reviewing, solve

_GOAL = SameKnowledge(horizon_days=1000)
_BOUNDS = Bounds(floor=0.4)  # Someone who is behind must let cards wait far longer than usual.
_ELAPSED = np.geomspace(1, 6 * _GOAL.horizon_days, 44)  # In days.


class BreakEvenPrices:
    def __init__(self, learner: Learner) -> None:
        matrix = solve(learner, _GOAL, _BOUNDS)
        state = State(matrix.difficulties[:, None, None], matrix.stabilities[:, None])
        forgotten = 1 - learner.model.recall(state, _ELAPSED)
        reviewing = costs_of_reviewing(learner, _GOAL, matrix, _ELAPSED)
        advantage = _costs_of_waiting(reviewing, forgotten, matrix.prices) - reviewing
        self._log_prices = np.moveaxis(_first_log_price(advantage, matrix.prices), -1, 0).copy()
        self._grid = Grid(_ELAPSED, matrix.difficulties, matrix.stabilities)

    def log_price(self, state: State, elapsed: Array) -> Array:
        return self._grid.look_up(self._log_prices, state, elapsed)


@lru_cache(maxsize=16)
def break_even_prices(learner: Learner) -> BreakEvenPrices:
    return BreakEvenPrices(learner)


def _costs_of_waiting(reviewing: Array, forgotten: Array, prices: Array) -> Array:
    """Returns the cost of not reviewing now, but on the best later day or never.

    The result has the same axes as `reviewing`: price, difficulty, stability and elapsed days.
    """
    loss_a_day = prices[:, None, None, None] * forgotten
    waiting = np.empty_like(reviewing)
    waiting[..., -1] = loss_a_day[..., -1] * _GOAL.horizon_days
    for now in reversed(range(len(_ELAPSED) - 1)):
        later = now + 1
        survival = _GOAL.survival(_ELAPSED[later] - _ELAPSED[now])
        mean_loss = (loss_a_day[..., now] + loss_a_day[..., later]) / 2
        best_then = np.minimum(reviewing[..., later], waiting[..., later])
        waiting[..., now] = mean_loss * _GOAL.horizon_days * (1 - survival) + survival * best_then
    return waiting


def _first_log_price(advantage: Array, prices: Array) -> Array:
    """Returns the log of the lowest price at which the advantage of reviewing now reaches 0."""
    wins = advantage >= 0
    above = np.maximum(np.where(wins.any(axis=0), wins.argmax(axis=0), len(prices) - 1), 1)
    low, high = (np.take_along_axis(advantage, at[None], axis=0)[0] for at in (above - 1, above))
    # Costs are nearly linear in the price, so we interpolate the price and not its log.
    part = np.where(high >= 0, np.clip(low / np.minimum(low - high, -1e-12), 0, 1), 1)
    part *= low < 0
    return np.log(prices[above - 1] + part * (prices[above] - prices[above - 1]))
