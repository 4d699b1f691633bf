"""Describes the bounds of a model's parameters, and how far they usually are from the defaults."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .arrays import Array
from .model import MemoryModel


@dataclass(frozen=True, kw_only=True)
class Prior:
    lowest: tuple[float, ...]
    highest: tuple[float, ...]
    # A width is the standard deviation of a parameter around its default.
    widths: tuple[float, ...]
    in_logs: int = 0  # This many of the first parameters have their widths on a log scale.
    # Within each of these slices, no parameter may be lower than the one before it.
    rising: tuple[slice, ...] = ()
    # This is the weight of a same-day answer in the loss, where a review has a weight of 1.
    same_day_weight: float = 0.3

    def distance(self, w: Array, centre: Sequence[float]) -> Array:
        """Returns how many widths each parameter in `w` lies above `centre`."""
        offset = w - centre
        offset[: self.in_logs] = np.log(w[: self.in_logs] / centre[: self.in_logs])
        return offset / self.widths

    def parameters(self, distances: Array, centre: Sequence[float]) -> Array:
        """Converts each row of distances from `centre` back into a row of parameters."""
        offset = distances * self.widths
        w = centre + offset
        w[:, : self.in_logs] = centre[: self.in_logs] * np.exp(offset[:, : self.in_logs])
        for run in self.rising:
            w[:, run] = np.maximum.accumulate(w[:, run], axis=1)
        return w


@dataclass(frozen=True)
class FittableModel(MemoryModel):
    """A model can be fitted if its formulas also work when each parameter is a column of values."""

    w: tuple[float, ...]

    prior: ClassVar[Prior]
