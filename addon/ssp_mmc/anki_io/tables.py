"""Reads the cards and revlog tables into arrays.

Each query is kept short, because Anki's window freezes if it needs the collection while a query
runs. Every statement starts with `select`, because any other clears Anki's undo history.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
from anki.collection import Collection
from anki.consts import (
    CARD_TYPE_LRN,
    CARD_TYPE_NEW,
    CARD_TYPE_REV,
    QUEUE_TYPE_LRN,
    QUEUE_TYPE_SUSPENDED,
)
from anki.errors import SearchError
from anki.utils import ids2str

from ..cards.clock import Clock
from ..cards.snapshot import CardRows
from ..dates.placement import daily_load
from ..errors import UserError
from ..memory.arrays import Array
from ..memory.revlog import Revlog
from ..progress import report_progress
from ..translation import _
from .database import LATEST_DAY

MOST_CARDS = 2_000_000
MOST_REVIEWS = 20_000_000
_ROWS_A_QUERY = 30_000
_IDS_A_QUERY = 1000
_READING_SHARE = 0.15  # Reading takes up this share of a task's progress bar.
MANY_IDS = 5000  # With more ids than this, it is quicker to read or search the whole collection.
# With more cards than this, scanning the whole log is quicker than using its index.
_FEW_CARDS = 20_000
DUE = "iif(odid, odue, due)"
HOME_DECK = "iif(odid, odid, did)"

_LONGEST_MS = 2**24 - 1  # This is over twice the highest cap that Anki allows on an answer's time.
_PREVIOUS_ANSWER = "select max(id) from revlog as earlier where earlier.id < revlog.id"
# A cap is a whole number of seconds, so only such times need the gap since the previous answer.
_GAP_MS = (
    f"iif(time % 1000 or time < 3000, 0, min(ifnull(id - ({_PREVIOUS_ANSWER}), 0), {_LONGEST_MS}))"
)
# This packs the time and the gap together. Most rows need no gap and no limit, so they skip both.
_TIME_AND_GAP = (
    f"iif(time % 1000 and time between 0 and {_LONGEST_MS}, time, "
    f"max(min(time, {_LONGEST_MS}), 0) + {_LONGEST_MS + 1} * ({_GAP_MS}))"
)


def read_clock(col: Collection) -> Clock:
    return Clock(today=col.sched.today, cutoff=col.sched.day_cutoff)


def find_cards(col: Collection, search: str) -> Array:
    try:
        return np.sort(np.array(col.find_cards(search), np.int64))
    except SearchError as error:
        raise UserError(" ".join(str(error).split())) from error


def matches(col: Collection, search: str, card_ids: Array) -> Array:
    """Returns whether the search finds each of these cards."""
    if not search.strip():
        return np.ones(len(card_ids), bool)
    if 0 < len(card_ids) <= MANY_IDS:
        search = f"cid:{','.join(map(str, card_ids.tolist()))} ({search})"
    return np.isin(card_ids, find_cards(col, search))


def read_cards(col: Collection, card_ids: Array | None, *, with_siblings: bool = False) -> CardRows:
    expressions = {
        "note": "nid",
        "deck": HOME_DECK,
        "filtered_deck": "iif(odid, did, 0)",
        "type": "type",
        "queue": "queue",
        "due": DUE,
        "interval": "ivl",
        "factor": "factor",
        "reps": "reps",
        "lapses": "lapses",
    }
    if card_ids is None:
        filters = _whole_table(col, "cards", MOST_CARDS)
    elif with_siblings:
        filters = in_batches("nid in (select nid from cards where id in {})", card_ids)
    else:
        filters = in_batches("id in {}", card_ids)
    columns = read_card_columns(col, expressions, filters)
    kind = columns.pop("type")
    queue = columns.pop("queue")
    is_dated = (queue != QUEUE_TYPE_LRN) & (columns["due"] < LATEST_DAY)
    return CardRows(
        **columns,
        is_new=kind == CARD_TYPE_NEW,
        is_learning=kind <= CARD_TYPE_LRN,
        is_review=(kind == CARD_TYPE_REV) & is_dated,
        is_suspended=queue == QUEUE_TYPE_SUSPENDED,
        is_buried=queue < QUEUE_TYPE_SUSPENDED,
    )


def read_card_columns(
    col: Collection, expressions: dict[str, str], filters: Iterable[str]
) -> dict[str, Array]:
    """Returns an array for each named SQL expression, and one for `id`, all sorted by card id."""
    named = {"id": "id", **expressions}
    parts = read_columns(col, "cards", list(named.values()), filters)
    rows = np.unique(parts[0], return_index=True)[1]
    return {name: part[rows] for name, part in zip(named, parts, strict=True)}


def read_columns(
    col: Collection, table: str, columns: Sequence[str], filters: Iterable[str]
) -> list[Array]:
    """Returns an array of integers for each SQL expression, with the rows of all the filters."""
    return _joined(list(_queries(col, table, columns, filters)), len(columns))


def read_revlog(col: Collection, card_ids: Array) -> Revlog:
    """Returns the review log of these cards.

    `card_ids` must be sorted. The result identifies each card by its index in `card_ids`.
    """
    is_scan = len(card_ids) > _FEW_CARDS
    filters = (
        _whole_table(col, "revlog", MOST_REVIEWS) if is_scan else in_batches("cid in {}", card_ids)
    )
    # The small columns are packed together, because every column costs a conversion to text and
    # back.
    columns = ["cid", "id", "ivl", _TIME_AND_GAP, "(ease & 7) + 8 * (type & 7) + 64 * factor"]
    chunks = []
    for card_id, time_ms, interval, both_ms, packed in _queries(col, "revlog", columns, filters):
        distinct, which = np.unique(card_id, return_inverse=True)
        card = np.minimum(card_ids.searchsorted(distinct), len(card_ids) - 1)[which]
        grade = (packed & 7).astype(np.int8)
        kind = (packed >> 3 & 7).astype(np.int8)
        gap, taken = np.divmod(both_ms, _LONGEST_MS + 1)
        small = (part.astype(np.int32) for part in (interval, packed >> 6, taken, gap))
        known = card_ids[card] == card_id  # Deleted cards leave their rows behind.
        chunks.append(
            [part[known] for part in (card.astype(np.int32), time_ms, grade, kind, *small)]
        )
    parts = _joined(chunks, 8)
    chunks.clear()  # This keeps a large log from being in memory three times.
    order = _order_by_card_and_time(parts[0], parts[1])
    return Revlog(len(card_ids), *(parts.pop(0)[order] for _column in range(len(parts))))


def count_due_by_day(col: Collection, today: int) -> Array:
    """Counts the review cards due on each day from today. Overdue cards count as due today."""
    where = f"type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED} and {DUE} < {LATEST_DAY}"
    (due,) = read_columns(col, "cards", [DUE], [where])
    return daily_load(due - today, 1).astype(int)


def in_batches(condition: str, ids: Array) -> Iterator[str]:
    """Yields `condition` once for each batch of ids, with the batch in place of its `{}`."""
    for start in range(0, len(ids), _IDS_A_QUERY):
        yield condition.format(ids2str(ids[start : start + _IDS_A_QUERY].tolist()))


def _order_by_card_and_time(card: Array, time_ms: Array) -> Array:
    by_time = np.argsort(time_ms, kind="stable")  # A scan of the log is already in this order.
    keys = (card[by_time].astype(np.int64) << 32) | np.arange(len(card))
    return by_time[np.sort(keys) & 0xFFFFFFFF]


def _queries(
    col: Collection, table: str, columns: Sequence[str], filters: Iterable[str]
) -> Iterator[list[Array]]:
    """Yields the columns of the rows that match each filter, one filter at a time.

    The database runs the next query while the caller works on the previous result.
    """
    assert col.db
    # `| 0` converts to an integer, because some clients have stored fractions in these columns.
    lists = ", ".join(f"group_concat(({column}) | 0)" for column in columns)
    statements = [f"select {lists} from {table} where {where}" for where in filters]
    with ThreadPoolExecutor(1) if len(statements) > 1 else nullcontext() as database:
        answers = (database.map if database else map)(col.db.first, statements)
        for done, texts in enumerate(answers):
            report_progress(_READING_SHARE * done / len(statements))
            yield [np.fromstring(text or "", np.int64, sep=",") for text in texts or ()]


def _joined(chunks: list[list[Array]], width: int) -> list[Array]:
    if not chunks:
        return [np.zeros(0, np.int64)] * width
    return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]


def _whole_table(col: Collection, table: str, most: int) -> Iterator[str]:
    """Yields filters that cover the table in ranges of ids. Refuses a table over `most` rows."""
    assert col.db
    if col.db.scalar(f"select count() from {table}") > most:
        message = _(
            "This collection is beyond the limit of {cards:,} cards and {reviews:,} reviews."
        )
        raise UserError(message.format(cards=MOST_CARDS, reviews=MOST_REVIEWS))
    start = col.db.scalar(f"select min(id) from {table}")
    while start is not None:
        end = col.db.scalar(
            f"select id from {table} where id >= ? order by id limit 1 offset ?",
            start,
            _ROWS_A_QUERY,
        )
        yield f"id >= {start}" + ("" if end is None else f" and id < {end}")
        start = end
