"""Holds the SQL that cleans up after earlier releases.

Call the functions that write only inside `yielding.write`.
"""

from collections.abc import Sequence

from anki.collection import Collection
from anki.decks import DeckConfigDict

from .database import database

# Release 2.0.0 gave cards this `usn` during a sync. Anki never sends a card that has it.
_HELD_BACK = -2


def has_held_back_cards(col: Collection) -> bool:
    return bool(database(col).scalar("select 1 from cards where usn = ? limit 1", _HELD_BACK))


def release_held_back_cards(col: Collection) -> None:
    database(col).execute("update cards set usn = -1 where usn = ?", _HELD_BACK)


def put_mods_back(col: Collection, rows: Sequence[Sequence[int]]) -> None:
    """Sets the `mod` of cards that are unsent and have not changed since we wrote them.

    Each row holds the `mod` to set, the card's id, and the `mod` that the card must still have.
    """
    statement = "update cards set mod = ? where id = ? and mod = ? and usn < 0"
    database(col).executemany(statement, rows)


def drop_preset_key(col: Collection, config: DeckConfigDict, key: str) -> None:
    """Removes the key but keeps the preset's time of change, so an edit elsewhere still wins."""
    col.decks.update_config({name: value for name, value in config.items() if name != key})
    statement = "update deck_config set mtime_secs = ? where id = ?"
    database(col).execute(statement, config["mod"], config["id"])
