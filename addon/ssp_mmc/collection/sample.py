"""Fills an empty collection with the history of a simulated learner, for the demo."""

from dataclasses import replace
from functools import partial

import numpy as np
from anki.collection import AddNoteRequest, Collection
from anki.consts import CARD_TYPE_REV
from anki.decks import DEFAULT_DECK_ID

from ..memory.arrays import run_starts
from ..memory.learner import NO_STEPS, graded_learner
from ..memory.model import AGAIN
from ..memory.revlog import DAY_SECONDS, LEARN, REVIEW
from ..simulation.anki_sm2 import AnkiSm2
from ..simulation.deck import Deck
from ..simulation.simulator import World, simulate


def add_sample_cards(col: Collection, cards: int = 2000, days: int = 365) -> None:
    """Only for a throwaway collection: no call of Anki's adds past reviews, so this uses SQL."""
    assert col.db
    learner = graded_learner(learning_steps=[NO_STEPS] * 4, relearning_steps=NO_STEPS)
    learner = replace(learner, spread=replace(learner.spread, lasting=0.5))
    scheduler = AnkiSm2()
    outcome = simulate(World(learner, Deck.of_new(cards, cards / (days - 5)), days), scheduler)
    card, day, grade, seconds, _expected = map(
        np.concatenate, zip(outcome.firsts, outcome.reviews, strict=True)
    )
    order = np.lexsort((day, card))
    card = card[order]
    day = day[order].astype(int) - days
    grade = grade[order]
    seconds = seconds[order]
    is_first = run_starts(card)
    is_last = np.roll(is_first, -1)
    interval = np.where(is_last, scheduler.planned[card], np.roll(day, -1) - day).astype(int)
    factor = np.rint(scheduler.ease * 1000).astype(int)

    note_type = col.models.current()
    notes = [col.new_note(note_type) for _ in range(cards)]
    for number, note in enumerate(notes, start=1):
        note.fields[:2] = f"Question {number}", f"Answer {number}"
    col.add_notes([AddNoteRequest(note, DEFAULT_DECK_ID) for note in notes])
    ids = np.array(col.db.list("select id from cards order by id"))

    time_ms = (col.sched.day_cutoff + day * DAY_SECONDS - DAY_SECONDS // 2) * 1000 + card
    taken_ms = 1000 * seconds * np.random.default_rng(0).lognormal(-0.125, 0.5, len(card))
    log = (
        time_ms,
        ids[card],
        grade,
        interval,
        factor[card],
        taken_ms,
        np.where(is_first, LEARN, REVIEW),
    )
    due = col.sched.today + (day + interval)[is_last]
    lapses = np.bincount(card, (grade == AGAIN) & ~is_first)
    rows = due, interval[is_last], factor, np.bincount(card), lapses, ids
    update = (
        f"update cards set type = {CARD_TYPE_REV}, queue = {CARD_TYPE_REV}, due = ?, ivl = ?, "
        "factor = ?, reps = ?, lapses = ? where id = ?"
    )
    for statement, columns in (
        ("insert into revlog values (?, ?, 0, ?, ?, 0, ?, ?, ?)", log),
        (update, rows),
    ):
        col.db.transact(
            partial(
                col.db.executemany, statement, np.column_stack(columns).astype(np.int64).tolist()
            )
        )
