"""The collection's SQL interface. Needs no numpy."""

from anki.collection import Collection
from anki.dbproxy import DBProxy

LATEST_DAY = 1_000_000  # A larger `due` is a time in seconds.


def database(col: Collection) -> DBProxy:
    assert col.db, "the collection is closed"
    return col.db
