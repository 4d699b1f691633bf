"""Keeps track of which rollback records are applied, that is, not undone or rolled back.

The list is in the collection's config, so that it changes in the same undo step as the dates. A
sync may replace it with another computer's list, so we trust it only until the next sync. After
that, we use the copy in this computer's `marks.json`.
"""

from collections.abc import Iterable
from pathlib import Path

from anki.collection import Collection

from ..anki_io.sync_state import last_sync_ms
from .marks import read_marks

_KEY = "sspMmcApplied"


def applied_ids(col: Collection, folder: Path) -> list[int] | None:
    """Returns the ids of the applied records, or None if there is no list, as in release 1.0.0."""
    listed = col.get_config(_KEY, {})
    is_current = listed.get("last_sync") == last_sync_ms(col)
    return listed["ids"] if is_current else read_marks(folder).applied


def change_applied(col: Collection, *, before: Iterable[int], after: Iterable[int]) -> None:
    """Stores the list `after` in a way that Anki can undo.

    `before` is stored first, so that Undo returns to a list that is stamped with the latest sync.
    """
    for ids, undoable in ((before, False), (after, True)):
        listed = {"last_sync": last_sync_ms(col), "ids": sorted(ids)}
        col.set_config(_KEY, listed, undoable=undoable)
