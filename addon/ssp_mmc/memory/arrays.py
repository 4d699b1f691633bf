"""Helpers for data that is kept as one array a column."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Array = NDArray[Any]  # of any element type
Numbers = Array | float  # the formulas broadcast
Rows = Array | slice | int
Table = TypeVar("Table", bound="DataclassInstance")


def select(table: Table, rows: Array | slice) -> Table:
    """The same dataclass, with only these rows of each array in it."""
    return _with_columns(table, lambda name: getattr(table, name)[rows])


def joined(tables: list[Table]) -> Table:
    """The rows of all; whatever is not an array comes from the first."""
    return _with_columns(tables[0], lambda name: np.concatenate([getattr(t, name) for t in tables]))


def _with_columns(table: Table, column: Callable[[str], Array]) -> Table:
    names = [f.name for f in fields(table) if isinstance(getattr(table, f.name), np.ndarray)]
    return replace(table, **{name: column(name) for name in names})


def clamp(values: Numbers, low: Numbers, high: Numbers) -> Array:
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
