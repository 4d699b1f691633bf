"""Empties, closes and finally deletes the decks of study sessions. This module needs no numpy."""

from collections.abc import Callable, Iterable
from functools import partial

from anki.collection import Collection, OpChanges
from anki.decks import DEFAULT_DECK_CONF_ID

from ..anki_io.session_decks import (
    cards_in,
    close_session_deck,
    digest,
    has_changed_since,
    session_decks,
)
from ..anki_io.yielding import write
from ..storage.settings import load_settings
from ..translation import _

# After this many days, every device has had time to learn that the session is over.
_DAYS_UNTIL_DELETED = 30
_DAY_SECONDS = 86_400


def close_sessions(col: Collection, keys: Iterable[str]) -> None:
    digests = set(map(digest, keys))
    for deck in session_decks(col):
        if deck.key in digests:
            close_session_deck(col, deck)


def close_ended_sessions(col: Collection) -> None:
    """Closes the decks whose exam or day is over, and closed decks that hold cards again.

    A sync can bring cards back into a closed deck, or bring back the deck as it was before closing.
    """
    stored = load_settings(col, [DEFAULT_DECK_CONF_ID]).values()
    if any(own.fault for own in stored):
        return  # Settings that cannot be read may still hold the exam.
    exams = {digest(exam.key) for own in stored for exam in own.chosen.exams}
    for deck in session_decks(col):
        if deck.is_closed:
            must_close = bool(cards_in(col, [deck]))
        else:
            is_for_today = not deck.has_stored_exam and deck.day >= col.sched.today
            must_close = deck.key not in exams and not is_for_today
        if must_close:
            write(col, partial(close_session_deck, col, deck), title=_("Study session"))


def tidy_session_decks(col: Collection) -> OpChanges:
    """Sends home what is left of earlier days' sessions, and deletes long-closed decks."""
    changes = OpChanges()
    morning = col.sched.day_cutoff - _DAY_SECONDS
    for deck in session_decks(col):
        age = col.sched.today - deck.day
        job: Callable[[], object]
        if deck.is_closed and age >= _DAYS_UNTIL_DELETED:
            job = partial(col.decks.remove, [deck.id])
        # A deck whose cards changed today is left alone, because a phone may have rebuilt it.
        elif age > 0 and cards_in(col, [deck]) and not has_changed_since(col, deck, morning):
            job = partial(col.sched.empty_filtered_deck, deck.id)
        else:
            continue
        changes.MergeFrom(write(col, job, title=_("Study session")))
    return changes
