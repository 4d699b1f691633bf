"""Finds the price of forgetting at which the learner knows, or spends, a given amount."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array

# The log of forgetting, or of study time, changes by about this much for each unit of log price.
USUAL_SLOPE = 0.35
_MOST_ROUNDS = 5
# Each round tries three log prices side by side, at these offsets from the current guess.
_SPREAD = np.array([-0.3, 0, 0.3])
_LONGEST_STEP = 2.5
_NEAR_ENOUGH = 0.02


@dataclass(frozen=True)
class FoundPrice:
    price: float
    reached: bool  # This is False if the retention floor or ceiling is in the way.


def find_price(surplus: Callable[[Array], Array], *, guess: float, prices: Array) -> FoundPrice:
    """Returns the price at which `surplus` is 0, within the range of `prices`.

    `surplus` takes several prices at once, and must rise about linearly with their log.
    """
    cheapest, dearest = np.log(prices[[0, -1]])
    log_price = np.clip(np.log(guess), cheapest, dearest)
    for _ in range(_MOST_ROUNDS):
        found = surplus(np.exp(log_price + _SPREAD))
        slope = (found[-1] - found[0]) / np.ptp(_SPREAD)
        step = -found.mean() / np.clip(slope, USUAL_SLOPE / 4, 1)
        tried = log_price
        log_price = np.clip(
            log_price + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP), cheapest, dearest
        )
        if abs(step) <= _SPREAD[-1]:
            return FoundPrice(float(np.exp(log_price)), reached=True)
        if log_price == tried:
            break
    return FoundPrice(float(np.exp(log_price)), reached=bool(abs(found.mean()) < _NEAR_ENOUGH))
