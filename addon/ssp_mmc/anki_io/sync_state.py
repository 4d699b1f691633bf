"""What Anki's sync has sent, and how it settles a conflict.

Of two versions of a card, sync keeps the whole row with the later `mod`. A row is sent while its
`usn` is -1, and any other row is simply replaced by what arrives. The writes here are SQL, which
ends Anki's undo history, so each runs only if it has something to change.
"""

import json
from dataclasses import dataclass

import numpy as np
from anki.collection import Collection
from anki.consts import QUEUE_TYPE_REV, QUEUE_TYPE_SUSPENDED
from anki.decks import DeckConfigDict
from anki.utils import ids2str

from ..memory.arrays import Array
from ..memory.revlog import MANUAL
from .queries import database
from .tables import DUE, among, read_card_columns

_UNSENT = -1
_HELD_BACK = -2  # to Anki, as good as sent
_MOST_UNSENT_ANSWERS = 20_000  # a first sync sends the whole log
_MIX = 0x5851F42D4C957F2D


@dataclass(frozen=True, kw_only=True)
class RowVersions:
    """Card rows, sorted by id. A card in a filtered deck shows its date at home."""

    id: Array
    mod: Array
    is_unsent: Array
    flags: Array  # a flag is the one change that leaves `mod` alone
    deck: Array
    type: Array
    queue: Array
    due: Array
    interval: Array
    reps: Array

    @property
    def content(self) -> Array:
        """A hash of the card and its schedule."""
        # Anki unburies overnight by itself, which is no change of the user's.
        queue = np.where(self.queue < QUEUE_TYPE_SUSPENDED, QUEUE_TYPE_REV, self.queue)
        mixed = self.id
        for column in (self.deck, self.type, queue, self.due, self.interval, self.reps):
            mixed = mixed * _MIX + column
        return mixed * _MIX


def read_versions(col: Collection, card_ids: Array) -> RowVersions:
    expressions = {
        "mod": "mod",
        "usn": "usn",
        "flags": "flags",
        "deck": "did",
        "type": "type",
        "queue": "queue",
        "due": DUE,
        "interval": "ivl",
        "reps": "reps",
    }
    columns = read_card_columns(col, expressions, among("id in {}", card_ids))
    usn = columns.pop("usn")
    return RowVersions(**columns, is_unsent=usn < 0)


def read_mods(col: Collection, card_ids: Array) -> Array:
    return read_card_columns(col, {"mod": "mod"}, among("id in {}", card_ids))["mod"]


def set_mods(col: Collection, *, card_ids: Array, mods: Array) -> None:
    if card_ids.size:
        update_cards_by_sql(col, "mod = new.value ->> 1", [card_ids, mods])


def update_cards_by_sql(col: Collection, assignments: str, columns: list[Array]) -> None:
    """One statement. The first column holds card ids; the nth is `new.value ->> n`."""
    rows = json.dumps(np.column_stack(columns).tolist())
    statement = f"update cards set {assignments} from json_each(?) as new"
    database(col).execute(f"{statement} where cards.id = new.value ->> 0", rows)


def hold_back(col: Collection, card_ids: Array) -> None:
    """The next sync does not send these rows, and replaces any of which it gets a version."""
    if card_ids.size:
        chosen = ids2str(card_ids.tolist())
        database(col).execute(f"update cards set usn = {_HELD_BACK} where id in {chosen}")


def release_held_back(col: Collection) -> bool:
    """Whether there were any."""
    db = database(col)
    if not db.scalar(f"select 1 from cards where usn = {_HELD_BACK} limit 1"):
        return False

    def release() -> None:
        db.execute(f"update cards set usn = {_UNSENT} where usn = {_HELD_BACK}")

    # Only a transaction marks the collection as changed, without which Anki skips the sync.
    db.transact(release)
    return True


def last_sync_ms(col: Collection) -> int:
    return database(col).scalar("select ls from col")


def next_usn(col: Collection) -> int:
    return database(col).scalar("select usn from col")


def unsent_log_rows(col: Collection) -> list[int]:
    query = f"select id from revlog where usn = {_UNSENT} order by id desc limit ?"
    return database(col).list(query, _MOST_UNSENT_ANSWERS)


def answers_synced_since(col: Collection, usn: int) -> list[tuple[int, int]]:
    """The log row and the card of each answer that was sent or received."""
    query = f"select id, cid from revlog where usn >= ? and ease > 0 and type < {MANUAL}"
    # A first upload gives the whole log a 0.
    return [(row, card) for row, card in database(col).all(query, max(usn, 1))]


def drop_preset_key(col: Collection, config: DeckConfigDict, key: str) -> None:
    """Keeps the preset's time of change, so that an edit on another device still wins."""
    col.decks.update_config({name: value for name, value in config.items() if name != key})
    statement = "update deck_config set mtime_secs = ? where id = ?"
    database(col).execute(statement, config["mod"], config["id"])
