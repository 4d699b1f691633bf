"""Which rollback records are applied. Needs no numpy.

The list is in the collection's config, so that it changes in the same undo step as the dates. A
sync may replace it with another computer's list, so it counts only until the next sync. From then
on, the copy in this computer's marks counts.
"""

from collections.abc import Iterable
from pathlib import Path

from anki.collection import Collection

from ..anki_io.sync_state import last_sync_ms
from .marks import read_marks

_KEY = "sspMmcApplied"


def applied_ids(col: Collection, folder: Path) -> list[int] | None:
    """None if there is no list, as in a collection that release 1.0.0 wrote to."""
    listed = col.get_config(_KEY, {})
    is_current = listed.get("last_sync") == last_sync_ms(col)
    return listed["ids"] if is_current else read_marks(folder).applied


def change_applied(col: Collection, *, before: Iterable[int], after: Iterable[int]) -> None:
    """Both lists are written, so that Undo returns to one that is current."""
    for ids, undoable in ((before, False), (after, True)):
        listed = {"last_sync": last_sync_ms(col), "ids": sorted(ids)}
        col.set_config(_KEY, listed, undoable=undoable)
