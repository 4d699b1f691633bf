"""The policy matrix: intervals and costs over (price, difficulty, stability)."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..json_object import Json
from ..memory.arrays import Array, Numbers
from ..memory.model import State


def locate(values: ArrayLike, axis: Array) -> tuple[Array, Array]:
    """The node below each value, and how far the value is towards the next. Ends are clamped."""
    position = np.interp(np.asarray(values), axis, np.arange(len(axis), dtype=float))
    below = np.minimum(position.astype(np.intp), max(len(axis) - 2, 0))
    return below, position - below


@dataclass(frozen=True, eq=False, kw_only=True)
class PolicyMatrix:
    prices: Array
    difficulties: Array
    stabilities: Array
    intervals: Array  # days; several tables may follow each other on the axis of prices
    costs: Array  # expected seconds from just after a review, the price of forgetting included
    iterations: int  # the most that any price needed
    residual: float  # the largest relative Bellman residual

    def interval(self, state: State, price: Numbers = 1.0, table: Array | int = 0) -> Array:
        """Unrounded days."""
        return np.exp(self._look_up(self._log_intervals, state, price, table * len(self.prices)))

    def cost(self, state: State, price: Numbers = 1.0) -> Array:
        return self._look_up(self.costs, state, price)

    def _look_up(
        self, table: Array, state: State, price: Numbers, first_layer: Array | int = 0
    ) -> Array:
        _, rows, columns = table.shape
        layer, dearer = locate(np.log(price), self._log_prices)
        difficulty, stability = state
        row, harder = locate(difficulty, self.difficulties)
        column, stabler = locate(np.log(stability), self._log_stabilities)
        corner = ((first_layer + layer) * rows + row) * columns + column
        values = table.take(np.add.outer(self._corners, corner), mode="clip")
        for part in (dearer, harder, stabler):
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
