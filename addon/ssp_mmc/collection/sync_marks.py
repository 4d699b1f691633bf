"""Tells the reviews that a sync brought from those that were here before. Needs no numpy."""

from anki.collection import Collection

from .folder import Marks, folder_of

_FIRST_MANUAL_KIND = 4


def before_sync(col: Collection) -> set[int]:
    """Returns the log rows that are about to be sent."""
    assert col.db
    if Marks(folder_of(col.path)).get("usn") is None:
        mark_caught_up(col)
    return set(col.db.list("select id from revlog where usn = -1"))


def answers_synced_since_mark(col: Collection) -> list[tuple[int, int]]:
    """Row and card ids, sent or received."""
    assert col.db
    if (mark := Marks(folder_of(col.path)).get("usn")) is None:
        return []
    where = f"usn >= ? and ease > 0 and type < {_FIRST_MANUAL_KIND}"
    return [
        (row, card) for row, card in col.db.all(f"select id, cid from revlog where {where}", mark)
    ]


def mark_caught_up(col: Collection) -> None:
    assert col.db
    Marks(folder_of(col.path)).set("usn", col.db.scalar("select usn from col"))
