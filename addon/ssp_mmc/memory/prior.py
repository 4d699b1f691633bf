"""What a model's parameters may be, and how far from the defaults they usually are."""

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
    widths: tuple[float, ...]
    in_logs: int = 0  # so many of the first parameters have their widths in logs
    rising: tuple[slice, ...] = ()  # runs of parameters that must not fall
    same_day_weight: float = 0.3  # of an answer, beside a review

    def distance(self, w: Array, centre: Sequence[float]) -> Array:
        """In widths."""
        offset = w - centre
        offset[: self.in_logs] = np.log(w[: self.in_logs] / centre[: self.in_logs])
        return offset / self.widths

    def parameters(self, distances: Array, centre: Sequence[float]) -> Array:
        """A row of them for each row of distances."""
        offset = distances * self.widths
        w = centre + offset
        w[:, : self.in_logs] = centre[: self.in_logs] * np.exp(offset[:, : self.in_logs])
        for run in self.rising:
            w[:, run] = np.maximum.accumulate(w[:, run], axis=1)
        return w


@dataclass(frozen=True)
class FittableModel(MemoryModel):
    """Its formulas must also work when each parameter is a column of values."""

    w: tuple[float, ...]

    prior: ClassVar[Prior]
