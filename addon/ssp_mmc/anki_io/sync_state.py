"""Reads what Anki records about its syncs. This module needs no numpy."""

from anki.collection import Collection

from .database import database


def last_sync_ms(col: Collection) -> int:
    return database(col).scalar("select ls from col")


def next_usn(col: Collection) -> int:
    """Returns the update sequence number that Anki will put on the rows of the next sync."""
    return database(col).scalar("select usn from col")


def collection_identity(col: Collection) -> str:
    """Returns a string that changes when an import or a full sync replaces the collection."""
    return database(col).scalar("select crt || '-' || scm from col")


def cards_with_answers_synced_since(col: Collection, usn: int) -> list[int]:
    # The first upload gives every row of the log the `usn` 0, so those rows are left out.
    # With `distinct`, SQLite would scan the whole log instead of using its index on `usn`.
    query = "select cid from revlog where usn >= ? and ease > 0"
    return sorted(set(database(col).list(query, max(usn, 1))))
