"""Stores the date that each card had when its preset was switched on, for stopping to restore.

Rollback records are not enough for that, because old ones are deleted and each computer has only
its own.
"""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ..memory.arrays import Array, joined, select
from .folder import write_atomically

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class FirstDates:
    """Each array has one entry for each card, in order of id."""

    id: Array
    due: Array
    interval: Array
    logged_ms: Array  # This is the time of the card's last row in the log, or 0 if it had none.


def load_first_dates(folder: Path, *, created: int) -> FirstDates:
    """Returns the stored dates. A missing or damaged file counts as empty.

    `created` is the collection's creation time. Another collection's file also counts as empty.
    """
    names = [column.name for column in fields(FirstDates)]
    with (
        suppress(FileNotFoundError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        _path(folder).open("rb") as file,
        np.load(file) as stored,
    ):
        if stored["version"] == _VERSION and stored["created"] == created:
            return FirstDates(**{name: stored[name] for name in names})
    return FirstDates(**dict.fromkeys(names, np.zeros(0, np.int64)))


def add_first_dates(folder: Path, dates: FirstDates, *, created: int) -> None:
    """Stores the dates, replacing any earlier entries for the same cards."""
    both = joined([dates, load_first_dates(folder, created=created)])
    _ids, rows = np.unique(both.id, return_index=True)
    content = io.BytesIO()
    np.savez(content, version=_VERSION, created=created, **vars(select(both, rows)))
    write_atomically(_path(folder), content.getvalue())


def _path(folder: Path) -> Path:
    return folder / "first-dates.npz"
