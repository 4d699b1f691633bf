"""Holds a solved policy, as intervals and costs on a grid of (price, difficulty, stability)."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..json_object import Json
from ..memory.arrays import Array, Numbers, Single, clamp
from ..memory.model import State


class Axis:
    """Holds the rising points of one axis of a grid."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._places = np.arange(len(points), dtype=float)
        self._last = len(points) - 1
        steps = np.diff(points)
        is_even = bool(steps.size) and np.allclose(steps, steps[0], rtol=1e-9)
        self._step = float(steps[0]) if is_even else None

    def locate(self, values: Array) -> tuple[Array, Array]:
        """Returns the index of the point below each value, and the fraction towards the next.

        A value outside the axis is clamped to the nearest end.
        """
        if self._step:
            # This gives the same as np.interp, in a small part of the time.
            position = clamp((values - float(self._points[0])) / self._step, 0, self._last)
        else:
            precision = np.result_type(values, Single)
            position = np.asarray(np.interp(values, self._points, self._places), precision)
        below = np.minimum(np.floor(position), max(self._last - 1, 0))
        return below.astype(np.intp), position - below


class Grid:
    """Interpolates in tables that have the axes (layer, difficulty, stability).

    The layers and the stabilities are interpolated on a log scale.
    """

    def __init__(self, layers: Array, difficulties: Array, stabilities: Array) -> None:
        self._log_layers = Axis(np.log(layers))
        self._difficulties = Axis(difficulties)
        self._log_stabilities = Axis(np.log(stabilities))
        layer, row, column = np.indices((2, 2, 2))
        self._corners = (layer * len(difficulties) + row) * len(stabilities) + column

    def look_up(
        self, table: Array, state: State, layer_value: Numbers, first_layer: Array | int = 0
    ) -> Array:
        _, rows, columns = table.shape
        layer, layer_part = self._log_layers.locate(np.log(layer_value))
        difficulty, stability = state
        row, difficulty_part = self._difficulties.locate(difficulty)
        column, stability_part = self._log_stabilities.locate(np.log(stability))
        corner = ((first_layer + layer) * rows + row) * columns + column
        values = table.take(np.add.outer(self._corners, corner), mode="clip")
        for part in (layer_part, difficulty_part, stability_part):
            values = values[0] + part * (values[1] - values[0])
        return values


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
        first_layer = table * len(self.prices)
        return np.exp(self._grid.look_up(self._log_intervals, state, price, first_layer))

    def cost(self, state: State, price: Numbers = 1.0) -> Array:
        return self._grid.look_up(self.costs, state, price)

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self.prices, self.difficulties, self.stabilities)

    @cached_property
    def _log_intervals(self) -> Array:
        return np.log(self.intervals).astype(Single)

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
