"""The SQL that clears up after earlier releases. Call the writes inside `yielding.write`."""

from collections.abc import Sequence

from anki.collection import Collection
from anki.decks import DeckConfigDict

from .database import database

_HELD_BACK = -2  # Release 2.0.0 gave rows this `usn` during a sync, and Anki never sends them.


def has_held_back_cards(col: Collection) -> bool:
    return bool(database(col).scalar("select 1 from cards where usn = ? limit 1", _HELD_BACK))


def release_held_back_cards(col: Collection) -> None:
    database(col).execute("update cards set usn = -1 where usn = ?", _HELD_BACK)


def put_mods_back(col: Collection, rows: Sequence[Sequence[int]]) -> None:
    """Each row holds the `mod` to set, a card's id, and the `mod` that it must still have."""
    statement = "update cards set mod = ? where id = ? and mod = ? and usn < 0"
    database(col).executemany(statement, rows)


def drop_preset_key(col: Collection, config: DeckConfigDict, key: str) -> None:
    """The preset keeps its time of change, so that an edit on another device still wins."""
    col.decks.update_config({name: value for name, value in config.items() if name != key})
    statement = "update deck_config set mtime_secs = ? where id = ?"
    database(col).execute(statement, config["mod"], config["id"])
