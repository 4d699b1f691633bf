"""Holds the small queries about cards and the review log."""

import json
from typing import NamedTuple

import numpy as np
from anki.collection import Collection
from anki.consts import (
    CARD_TYPE_NEW,
    CARD_TYPE_REV,
    QUEUE_TYPE_SUSPENDED,
)
from anki.utils import ids2str

from ..cards.clock import Clock
from ..cards.past import IntervalsBefore
from ..memory.arrays import Array
from ..memory.model import State
from ..memory.revlog import DAY_SECONDS, FILTERED, RESCHEDULED, REVIEW
from .button_states import INTERVAL_KEY
from .database import database
from .tables import DUE, HOME_DECK, in_batches, read_card_columns, read_columns


class DeckCounts(NamedTuple):
    """Counts of cards and answers, with one entry for each home deck."""

    deck: Array
    cards: Array
    studied: Array  # This counts the cards that are not new.
    answers: Array


def count_by_deck(col: Collection, card_ids: Array | None = None) -> DeckCounts:
    chosen = "" if card_ids is None else f"where id in {ids2str(card_ids.tolist())}"
    columns = f"{HOME_DECK}, count(), sum(type != {CARD_TYPE_NEW}), sum(reps)"
    rows = database(col).all(f"select {columns} from cards {chosen} group by 1")
    return DeckCounts(*np.array(rows, np.int64).reshape(-1, 4).T)


class DueCounts(NamedTuple):
    """Counts of review cards, with one entry for each home deck."""

    deck: Array
    due: Array  # This includes the overdue cards.
    overdue: Array


def count_due_by_deck(col: Collection, today: int) -> DueCounts:
    where = f"type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED} and {DUE} <= {today}"
    columns = f"{HOME_DECK}, count(), sum({DUE} < {today})"
    rows = database(col).all(f"select {columns} from cards where {where} group by 1")
    return DueCounts(*np.array(rows, np.int64).reshape(-1, 3).T)


def read_stored_states(col: Collection, card_ids: Array) -> State:
    """Returns the difficulty and stability that Anki stores on each card, or NaN if it has none.

    `card_ids` must be sorted.
    """
    millionths = "iif(json_valid(data), round(ifnull(data ->> '{}', 0) * 1e6), 0)"
    expressions = {key: millionths.format(key) for key in ("d", "s")}
    columns = read_card_columns(col, expressions, in_batches("id in {}", card_ids))
    return State(*(np.where(columns["s"] > 0, columns[key] / 1e6, np.nan) for key in expressions))


def our_last_intervals(col: Collection, card_ids: Array) -> Array:
    """Returns the interval that our reviewer last gave each card, on any computer, or else 0.

    `card_ids` must be sorted.
    """
    custom_data = "iif(json_valid(data), data ->> 'cd', null)"
    marked = f"iif(json_valid({custom_data}), {custom_data} ->> '{INTERVAL_KEY}', null)"
    expressions = {"days": f"ifnull({marked}, 0)"}
    return read_card_columns(col, expressions, in_batches("id in {}", card_ids))["days"]


def last_logged_ms(col: Collection, card_ids: Array) -> Array:
    """Returns the time of each card's last log row that is not a preview, or 0 if it has none.

    `card_ids` must be sorted.
    """
    rows = f"revlog where cid = cards.id and not (revlog.type = {FILTERED} and revlog.factor = 0)"
    expressions = {"last": f"select ifnull(max(revlog.id), 0) from {rows}"}
    return read_card_columns(col, expressions, in_batches("id in {}", card_ids))["last"]


def sibling_due_days(col: Collection, *, card_id: int, note_id: int) -> Array:
    where = f"nid = ? and id != ? and type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED}"
    days = database(col).list(f"select {DUE} from cards where {where}", note_id, card_id)
    return np.array(days, int)


def sort_field(col: Collection, card_id: int) -> str:
    query = "select sfld from notes where id = (select nid from cards where id = ?)"
    return str(database(col).scalar(query, card_id))


def cards_answered_since(col: Collection, time_ms: int) -> Array:
    return _cards_in_log(col, f"id >= {time_ms} and ease > 0")


def count_rows_by_day(col: Collection, clock: Clock, days: range) -> dict[int, int]:
    """Counts the log's rows on each of these days, which are Anki's day numbers."""
    starts_ms = [1000 * (clock.morning + (day - clock.today) * DAY_SECONDS) for day in days]
    count = f"select count() from revlog where id >= value and id < value + {1000 * DAY_SECONDS}"
    counts = database(col).list(f"select ({count}) from json_each(?)", json.dumps(starts_ms))
    return dict(zip(days, counts, strict=True))


def read_reviews_since(col: Collection, time_ms: int) -> tuple[Array, Array]:
    """Returns the home deck and the time of each answer to a review card since `time_ms`."""
    is_review = f"revlog.type = {REVIEW} and ease between 1 and 4"
    deck, answered_ms = read_columns(
        col,
        "revlog cross join cards on cards.id = cid",
        [HOME_DECK, "revlog.id"],
        [f"revlog.id >= {time_ms} and {is_review}"],
    )
    return deck, answered_ms


def cards_rescheduled_since(col: Collection, time_ms: int) -> Array:
    """Returns the cards that Anki's "Reschedule cards on change" has moved since `time_ms`."""
    return _cards_in_log(col, f"id > {time_ms} and type = {RESCHEDULED}")


def read_intervals_before(col: Collection, since_ms: int) -> IntervalsBefore:
    time_ms, interval = read_columns(col, "revlog", ["id", "lastIvl"], [f"id >= {since_ms}"])
    order = np.argsort(time_ms, kind="stable")
    return IntervalsBefore(time_ms[order], interval[order])


def deleted_cards(col: Collection) -> Array:
    """Returns the ids of the deleted cards that still have rows in the review log."""
    query = "select distinct cid from revlog where cid not in (select id from cards) order by cid"
    return np.array(database(col).list(query), np.int64)


def newest_log_time_ms(col: Collection) -> int:
    return database(col).scalar("select max(id) from revlog") or 0


def _cards_in_log(col: Collection, where: str) -> Array:
    return np.unique(np.array(database(col).list(f"select cid from revlog where {where}"), int))
