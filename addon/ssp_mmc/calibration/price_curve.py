"""Tells what a simulation gives at any price, by interpolating between a few simulated prices."""

from collections.abc import Callable, Sequence
from math import floor, log2

import numpy as np

from ..memory.arrays import Array

# Each simulated price is twice the one before. The middle ones reach this many doublings to each
# side, and are simulated together. Further prices are simulated in groups of this size.
DOUBLINGS = 3


class PriceCurve[Value]:
    def __init__(
        self,
        middle_price: float,
        simulate: Callable[[Array], Sequence[Value]],
        part_way: Callable[[Value, Value, float], Value],
    ) -> None:
        """`simulate` gives a value for each price, and `part_way` interpolates between two."""
        self._middle_price = middle_price
        self._simulate = simulate
        self._part_way = part_way
        self._values: dict[int, Value] = {}

    def at(self, price: float) -> Value:
        doublings = round(log2(price / self._middle_price), 9)
        below = floor(doublings)
        if doublings == below:
            return self._value(below)
        return self._part_way(self._value(below), self._value(below + 1), doublings - below)

    def _value(self, doublings: int) -> Value:
        if doublings not in self._values:
            group = _group_with(doublings)
            values = self._simulate(self._middle_price * np.exp2(group))
            self._values.update(zip(group, values, strict=True))
        return self._values[doublings]


def _group_with(doublings: int) -> Sequence[int]:
    """Returns a fixed group, so that a value does not depend on which prices were asked for."""
    if abs(doublings) <= DOUBLINGS:
        return range(-DOUBLINGS, DOUBLINGS + 1)
    nearest = (abs(doublings) - 1) // DOUBLINGS * DOUBLINGS + 1
    sign = 1 if doublings > 0 else -1
    return [sign * distance for distance in range(nearest, nearest + DOUBLINGS)]
