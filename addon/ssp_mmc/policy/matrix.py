"""Holds a solved policy, as intervals and costs on a grid of (price, difficulty, stability)."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..json_object import Json
from ..memory.arrays import Array, Numbers
from ..memory.model import State


def locate(values: ArrayLike, axis: Array) -> tuple[Array, Array]:
    """Returns the index of the grid point below each value, and the fraction towards the next.

    A value outside the axis is clamped to the nearest end.
    """
    position = np.interp(np.asarray(values), axis, np.arange(len(axis), dtype=float))
    below = np.minimum(position.astype(np.intp), max(len(axis) - 2, 0))
    return below, position - below


@dataclass(frozen=True, eq=False, kw_only=True)
class PolicyMatrix:
    prices: Array
    difficulties: Array
    stabilities: Array
    # The intervals are in days. Several tables of them may be stacked along the price axis.
    intervals: Array
    # A cost is the expected seconds from just after a review, including the price of forgetting.
    costs: Array
    iterations: int  # This is the most iterations that any one price needed.
    residual: float  # This is the largest relative Bellman residual at any price.

    def interval(self, state: State, price: Numbers = 1.0, table: Array | int = 0) -> Array:
        """Returns the interpolated interval in days, without rounding."""
        return np.exp(self._look_up(self._log_intervals, state, price, table * len(self.prices)))

    def cost(self, state: State, price: Numbers = 1.0) -> Array:
        return self._look_up(self.costs, state, price)

    def _look_up(
        self, table: Array, state: State, price: Numbers, first_layer: Array | int = 0
    ) -> Array:
        _, rows, columns = table.shape
        layer, price_part = locate(np.log(price), self._log_prices)
        difficulty, stability = state
        row, difficulty_part = locate(difficulty, self.difficulties)
        column, stability_part = locate(np.log(stability), self._log_stabilities)
        corner = ((first_layer + layer) * rows + row) * columns + column
        values = table.take(np.add.outer(self._corners, corner), mode="clip")
        for part in (price_part, difficulty_part, stability_part):
            values = values[0] + part * (values[1] - values[0])
        return values

    @cached_property
    def _corners(self) -> Array:
        _, rows, columns = self.intervals.shape
        layer, row, column = np.indices((2, 2, 2))
        return (layer * rows + row) * columns + column

    @cached_property
    def _log_intervals(self) -> Array:
        return np.log(self.intervals)

    @cached_property
    def _log_prices(self) -> Array:
        return np.log(self.prices)

    @cached_property
    def _log_stabilities(self) -> Array:
        return np.log(self.stabilities)

    def to_json(self) -> Json:
        return {
            field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)
        }

    @staticmethod
    def from_json(stored: Json) -> "PolicyMatrix":
        parts: Json = {
            name: np.array(part, float) if isinstance(part, list) else part
            for name, part in stored.items()
        }
        return PolicyMatrix(**parts)
