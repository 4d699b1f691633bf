"""Finds the price of forgetting at which the learner knows, or spends, a given amount."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array

USUAL_SLOPE = 0.35  # of the log of forgetting or of time, against that of the price
_MOST_ROUNDS = 5
_SPREAD = np.array([-0.3, 0, 0.3])  # of the log prices that are tried side by side
_LONGEST_STEP = 2.5
_NEAR_ENOUGH = 0.02


@dataclass(frozen=True)
class FoundPrice:
    price: float
    reached: bool  # False if the retention floor or ceiling is in the way


def find_price(surplus: Callable[[Array], Array], *, guess: float, prices: Array) -> FoundPrice:
    """Where `surplus` is 0. It takes several prices, and rises about linearly with their log."""
    cheapest, dearest = np.log(prices[[0, -1]])
    place = np.clip(np.log(guess), cheapest, dearest)
    for _ in range(_MOST_ROUNDS):
        found = surplus(np.exp(place + _SPREAD))
        slope = (found[-1] - found[0]) / np.ptp(_SPREAD)
        step = -found.mean() / np.clip(slope, USUAL_SLOPE / 4, 1)
        tried = place
        place = np.clip(place + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP), cheapest, dearest)
        if abs(step) <= _SPREAD[-1]:
            return FoundPrice(float(np.exp(place)), reached=True)
        if place == tried:
            break
    return FoundPrice(float(np.exp(place)), reached=bool(abs(found.mean()) < _NEAR_ENOUGH))
