"""Gives access to the collection's SQL interface. This module needs no numpy."""

from anki.collection import Collection
from anki.dbproxy import DBProxy

LATEST_DAY = 1_000_000  # A `due` above this is a time in seconds, not a day number.


def database(col: Collection) -> DBProxy:
    assert col.db, "the collection is closed"
    return col.db
