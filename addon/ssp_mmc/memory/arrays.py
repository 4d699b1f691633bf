"""These helpers work on tables that are stored as one numpy array for each column."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Array = NDArray[Any]  # The elements may have any type.
Numbers = Array | float  # Our formulas broadcast, so they accept either.
Rows = Array | slice | int

# Simulations and fits compute in this type, in which exp and log are several times faster.
Single = np.float32


def select[Table: "DataclassInstance"](table: Table, rows: Array | slice) -> Table:
    """Returns a copy of the dataclass in which each array has only the given rows."""
    return _with_columns(table, lambda name: getattr(table, name)[rows])


def joined[Table: "DataclassInstance"](tables: Sequence[Table]) -> Table:
    """Concatenates the tables' arrays. Fields that are not arrays come from the first table."""
    return _with_columns(tables[0], lambda name: np.concatenate([getattr(t, name) for t in tables]))


def _with_columns[Table: "DataclassInstance"](
    table: Table, column: Callable[[str], Array]
) -> Table:
    names = [f.name for f in fields(table) if isinstance(getattr(table, f.name), np.ndarray)]
    return replace(table, **{name: column(name) for name in names})


def clamp(values: Numbers, low: Numbers, high: Numbers) -> Array:
    # On the small arrays of one review or one day, np.clip is several times slower than this.
    return np.minimum(np.maximum(values, low), high)


def run_starts(*keys: Array) -> Array:
    """Marks the rows at which any of the sorted keys changes."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def rank_in_run(starts: Array) -> Array:
    """Numbers the rows 0, 1, 2 and so on, starting again at each row marked in `starts`."""
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(np.where(starts, rows, 0))


def hashed(keys: Array) -> Array:
    """Hashes each key to a number from 0 to 1 that looks random but is repeatable."""
    mixed = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) / 2**24


def power(base: Array, exponent: Numbers) -> Array:
    # numpy has fast routines for exp and log on more processors than it has for a power.
    return np.exp(exponent * np.log(base))
