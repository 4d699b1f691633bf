"""Tells the reviews that a sync brought from those that were here before. Needs no numpy."""

from anki.collection import Collection

from .folder import Marks, folder_of

_FIRST_MANUAL_KIND = 4
_MOST_SENT = 20_000  # a first sync sends the whole log


def before_sync(col: Collection) -> None:
    """Notes which log rows are about to be sent. It is stored, as a sync may be Anki's last act."""
    assert col.db
    marks = Marks(folder_of(col.path))
    sent = col.db.list(f"select id from revlog where usn = -1 order by id desc limit {_MOST_SENT}")
    marks.set(usn=marks.get("usn", _next_usn(col)), sent=sorted({*marks.get("sent", ()), *sent}))


def cards_synced_since_mark(col: Collection) -> tuple[list[int], list[int]]:
    """All whose answers were sent or received, and those with an answer that was received."""
    assert col.db
    marks = Marks(folder_of(col.path))
    where = f"usn >= ? and ease > 0 and type < {_FIRST_MANUAL_KIND}"
    sent = set(marks.get("sent", ()))
    mark = max(marks.get("usn", _next_usn(col)), 1)  # a first upload gives the whole log a 0
    rows = col.db.all(f"select id, cid from revlog where {where}", mark)
    return sorted({card for _row, card in rows}), [card for row, card in rows if row not in sent]


def mark_caught_up(col: Collection) -> None:
    Marks(folder_of(col.path)).set(usn=_next_usn(col), sent=[])


def _next_usn(col: Collection) -> int:
    assert col.db
    return int(col.db.scalar("select usn from col"))
