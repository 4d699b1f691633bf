"""The card rows that we wrote and Anki has not synced yet, with the time of change of each.

In a conflict a row of ours must count for no more than it did before we wrote it. So its `mod`
goes back: to a second before its old value, or to that value itself if the row also holds a
change of the user's that is waiting to be sent.
"""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..anki_io.sync_state import RowVersions
from ..memory.arrays import Array
from ..memory.revlog import value_at
from .folder import write_atomically

_VERSION = 1


class Standing(NamedTuple):
    """For each row, what Anki would have without us."""

    mod: Array
    has_users_change: Array  # that is still to be sent

    @property
    def yielding_mod(self) -> Array:
        return self.mod - ~self.has_users_change


@dataclass(frozen=True, kw_only=True)
class UnsentWrites:
    """One entry for each time that a card was written, oldest first: undo can bring any back."""

    card_id: Array
    content: Array
    flags: Array
    written_mod: Array
    former_mod: Array
    has_users_change: Array

    @staticmethod
    def of(rows: RowVersions, standing: Standing) -> "UnsentWrites":
        """`rows` are as we left them."""
        return UnsentWrites(
            card_id=rows.id,
            content=rows.content,
            flags=rows.flags,
            written_mod=rows.mod,
            former_mod=standing.mod,
            has_users_change=standing.has_users_change,
        )

    def standing(self, rows: RowVersions) -> Standing:
        """A row that we did not write last stands for itself."""
        entry = self._last_entry(rows)
        is_ours = rows.is_unsent & (entry >= 0)
        is_flagged = rows.flags != value_at(self.flags, entry)
        has_users_change = is_flagged | value_at(self.has_users_change, entry, missing=False)
        return Standing(
            mod=np.where(is_ours, value_at(self.former_mod, entry), rows.mod),
            has_users_change=np.where(is_ours, has_users_change, rows.is_unsent),
        )

    def _last_entry(self, rows: RowVersions) -> Array:
        """The one that each row still equals, before or after its `mod` went back; or -1."""
        yielding = Standing(self.former_mod, self.has_users_change).yielding_mod
        keys = (self.content[:, None] + np.column_stack([self.written_mod, yielding])).ravel()
        order = np.argsort(keys, kind="stable")
        wanted = rows.content + rows.mod
        found = value_at(order, keys[order].searchsorted(wanted, "right") - 1, missing=-1)
        return np.where(value_at(keys, found) == wanted, found // 2, -1)


def load_unsent(folder: Path) -> UnsentWrites:
    names = [column.name for column in fields(UnsentWrites)]
    with (
        suppress(FileNotFoundError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        _path(folder).open("rb") as file,
        np.load(file) as stored,
    ):
        if stored["version"] == _VERSION:
            return UnsentWrites(**{name: stored[name] for name in names})
    none = UnsentWrites(**dict.fromkeys(names, np.zeros(0, np.int64)))
    return replace(none, has_users_change=np.zeros(0, bool))


def save_unsent(folder: Path, writes: UnsentWrites) -> None:
    if not writes.card_id.size:
        _path(folder).unlink(missing_ok=True)
        return
    content = io.BytesIO()
    np.savez(content, version=_VERSION, **vars(writes))
    write_atomically(_path(folder), content.getvalue())


def _path(folder: Path) -> Path:
    return folder / "unsent.npz"
