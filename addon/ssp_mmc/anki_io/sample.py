"""Fills a throwaway collection. This takes SQL, because Anki has no call that adds past reviews."""

from functools import partial

import numpy as np
from anki.collection import AddNoteRequest, Collection
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_REV
from anki.decks import DEFAULT_DECK_ID

from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..memory.revlog import REVIEW, Revlog
from .database import database


def add_numbered_cards(col: Collection, count: int) -> Array:
    note_type = col.models.current()
    notes = [col.new_note(note_type) for _ in range(count)]
    for number, note in enumerate(notes, start=1):
        note.fields[:2] = f"Question {number}", f"Answer {number}"
    col.add_notes([AddNoteRequest(note, DEFAULT_DECK_ID) for note in notes])
    return np.sort(col.find_cards(""))


def add_past(col: Collection, log: Revlog, *, card_ids: Array, due: Array) -> None:
    """Adds `log` to the review log, and turns the cards into review cards that match it."""
    db = database(col)
    last = log.last_row(log.is_answer)
    is_lapse = (log.grade == AGAIN) & (log.kind == REVIEW)
    reps = np.bincount(log.card)
    lapses = np.bincount(log.card[is_lapse], minlength=log.card_count)
    answers = np.column_stack(
        [
            log.time_ms,
            card_ids[log.card],
            log.grade,
            log.interval,
            log.factor,
            log.taken_ms,
            log.kind,
        ]
    )
    insert = "insert into revlog values (?, ?, 0, ?, ?, 0, ?, ?, ?)"
    db.transact(partial(db.executemany, insert, answers.astype(np.int64).tolist()))
    update = (
        f"update cards set type = {CARD_TYPE_REV}, queue = {QUEUE_TYPE_REV}, due = ?, ivl = ?, "
        "factor = ?, reps = ?, lapses = ? where id = ?"
    )
    cards = np.column_stack([due, log.interval[last], log.factor[last], reps, lapses, card_ids])
    db.transact(partial(db.executemany, update, cards.astype(np.int64).tolist()))
