"""Keeps a local copy of our part of the config, because a sync may replace the whole config."""

from anki.collection import Collection

from ..anki_io.sync_state import collection_identity, last_sync_ms, next_usn
from .applied import applied_ids
from .folder import folder_of
from .marks import Marks, read_marks, update_marks
from .phone_script import installed_header
from .session_days import session_days
from .settings import stored_entries


def copy_from_before_sync(col: Collection) -> Marks | None:
    """Returns the copy if a sync has run since it was made, even a sync without the add-on."""
    marks = read_marks(folder_of(col.path))
    is_this_collection = marks.collection == collection_identity(col)
    return marks if is_this_collection and marks.last_sync_ms < last_sync_ms(col) else None


def copy_config(col: Collection) -> None:
    """Renews the copy. If a sync has run since the last copy, merge that copy first."""
    folder = folder_of(col.path)
    usn = read_marks(folder).usn
    update_marks(
        folder,
        usn=next_usn(col) if usn is None else usn,
        collection=collection_identity(col),
        last_sync_ms=last_sync_ms(col),
        settings=stored_entries(col),
        script=installed_header(col),
        applied=applied_ids(col, folder),
        session_days=sorted(session_days(col)),
    )
