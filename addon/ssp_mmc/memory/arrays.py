"""Helpers for data that is kept as one array a column."""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any  # an array or a scalar: the formulas broadcast
Columns = TypeVar("Columns")


def select(table: Columns, rows: Array | slice) -> Columns:
    """The same dataclass, with only these rows of each array in it."""
    columns = {field.name: getattr(table, field.name) for field in fields(table)}  # type: ignore[arg-type]
    chosen = {name: part[rows] for name, part in columns.items() if isinstance(part, np.ndarray)}
    return replace(table, **chosen)  # type: ignore[type-var]


def clamp(values: Numbers, low: Numbers, high: Numbers) -> Numbers:
    # np.clip costs several times as much on the small arrays of one review or one day.
    return np.minimum(np.maximum(values, low), high)


def run_starts(*keys: Array) -> Array:
    """Marks the rows at which any of the sorted keys changes."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def rank_in_run(starts: Array) -> Array:
    """Counts 0, 1, 2 and so on from each marked row."""
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(np.where(starts, rows, 0))
