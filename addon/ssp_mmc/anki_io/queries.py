"""Small look-ups."""

import numpy as np
from anki.collection import Collection
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED
from anki.dbproxy import DBProxy
from anki.utils import ids2str

from ..memory.arrays import Array
from ..memory.revlog import RESCHEDULED
from .tables import DUE, HOME_DECK


def database(col: Collection) -> DBProxy:
    assert col.db, "the collection is closed"
    return col.db


def count_by_deck(col: Collection, card_ids: Array | None = None) -> tuple[Array, Array, Array]:
    """Home decks, with the number of cards and of answers in each."""
    chosen = "" if card_ids is None else f"where id in {ids2str(card_ids.tolist())}"
    query = f"select {HOME_DECK}, count(), sum(reps) from cards {chosen} group by 1"
    decks, cards, answers = np.array(database(col).all(query), np.int64).reshape(-1, 3).T
    return decks, cards, answers


def sibling_due_days(col: Collection, *, card_id: int, note_id: int) -> Array:
    where = f"nid = ? and id != ? and type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED}"
    days = database(col).list(f"select {DUE} from cards where {where}", note_id, card_id)
    return np.array(days, int)


def sort_field(col: Collection, card_id: int) -> str:
    query = "select sfld from notes where id = (select nid from cards where id = ?)"
    return str(database(col).scalar(query, card_id))


def cards_answered_since(col: Collection, time_ms: int) -> Array:
    return _cards_in_log(col, f"id >= {time_ms} and ease > 0")


def cards_rescheduled_since(col: Collection, time_ms: int) -> Array:
    """By Anki's "Reschedule cards on change"."""
    return _cards_in_log(col, f"id > {time_ms} and type = {RESCHEDULED}")


def newest_log_time_ms(col: Collection) -> int:
    return database(col).scalar("select max(id) from revlog") or 0


def _cards_in_log(col: Collection, where: str) -> Array:
    return np.unique(np.array(database(col).list(f"select cid from revlog where {where}"), int))
