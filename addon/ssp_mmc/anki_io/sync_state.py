"""What Anki records about its syncs. Needs no numpy."""

from anki.collection import Collection

from .database import database


def last_sync_ms(col: Collection) -> int:
    return database(col).scalar("select ls from col")


def next_usn(col: Collection) -> int:
    """The number that Anki will put on the rows of the next sync."""
    return database(col).scalar("select usn from col")


def collection_identity(col: Collection) -> str:
    """It changes when an import or a full sync puts another collection in this one's place."""
    return database(col).scalar("select crt || '-' || scm from col")


def cards_with_answers_synced_since(col: Collection, usn: int) -> list[int]:
    # A first upload gives every row of the log the number 0.
    query = "select distinct cid from revlog where usn >= ? and ease > 0"
    return sorted(database(col).list(query, max(usn, 1)))
