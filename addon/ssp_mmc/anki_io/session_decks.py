"""Builds, finds and closes the filtered decks that hold exam sessions.

When a card in a filtered deck is exported, the deck is exported with it. So the deck must hold
nothing that the user typed: its searches list ids, and it identifies its exam by a digest.
"""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from anki.collection import Collection
from anki.decks import DeckDict, DeckId, FilteredDeckConfig

from .database import database
from .sync_state import last_sync_ms

if TYPE_CHECKING:
    from ..sessions.exam_session import ExamSession

_KEY = "sspMmc"
_VERSION = 2
_NO_CARDS = "cid:0"
_Term = FilteredDeckConfig.SearchTerm


class SessionDeck(NamedTuple):
    id: DeckId
    exam: str  # This is the `digest` of the exam's key.
    day: int  # This is the day on which we last built or closed the deck.
    has_stored_exam: bool  # The command line builds sessions without storing their exam.
    is_closed: bool


def digest(exam_key: str) -> str:
    return hashlib.sha256(exam_key.encode()).hexdigest()[:16]


def session_decks(col: Collection) -> list[SessionDeck]:
    """Returns our session decks.

    A deck counts as the user's own if it came from another collection, or if the user has given it
    a new search after we closed it.
    """
    created = col.crt
    marks = (
        (deck["id"], mark)
        for deck in col.decks.all()
        if deck["dyn"]
        and (mark := deck.get(_KEY))
        and (not mark.get("is_closed") or deck["terms"][0][0] == _NO_CARDS)
    )
    return sorted(
        SessionDeck(
            id=deck_id,
            exam=mark["exam"] if "version" in mark else digest(mark["exam"]),
            day=mark["day"],
            has_stored_exam=mark.get("has_stored_exam", False),
            is_closed=mark.get("is_closed", False),
        )
        for deck_id, mark in marks
        if mark.get("created") == created
    )


def session_deck(col: Collection, exam_key: str) -> SessionDeck | None:
    return next((deck for deck in session_decks(col) if deck.exam == digest(exam_key)), None)


def cards_in(col: Collection, decks: Iterable[SessionDeck]) -> list[int]:
    return sorted(card for deck in decks for card in col.decks.cids(deck.id))


def has_changed_since(col: Collection, deck: SessionDeck, seconds: int) -> bool:
    """Returns whether the user has answered or moved a card in the deck since the time `seconds`.

    Our own moves do not count, because they never move a card's `mod` forward.
    """
    query = "select 1 from cards where did = ? and mod >= ? limit 1"
    return bool(database(col).scalar(query, deck.id, seconds))


def build_session_deck(col: Collection, session: "ExamSession", *, has_stored_exam: bool) -> None:
    """Creates or refills the exam's deck. Anki first sends home any cards that were left in it."""
    existing = session_deck(col, session.exam)
    deck = col.sched.get_or_create_filtered_deck(existing.id if existing else DeckId(0))
    if not existing or existing.is_closed:
        deck.name = session.name
    deck.config.reschedule = True
    weakest_first = _weakest_first(col)
    del deck.config.search_terms[:]
    for cards, order in ((session.reviews, weakest_first), (session.new_cards, _Term.DUE)):
        search = "cid:" + ",".join(map(str, cards.tolist() or [0]))
        deck.config.search_terms.append(_Term(search=search, limit=len(cards), order=order))
    built = _as_dict(col, DeckId(col.sched.add_or_update_filtered_deck(deck).id))
    # These searches are not run now. They decide what Rebuild finds on a later day, for example on
    # a phone.
    built["terms"] = [
        [f"{session.search} is:new", session.usual_new_cards, _Term.DUE],
        [f"{session.search} -is:new -rated:1", session.usual_reviews, weakest_first],
    ]
    _save(col, built, exam=digest(session.exam), has_stored_exam=has_stored_exam)


def close_session_deck(col: Collection, deck: SessionDeck) -> None:
    """Sends the deck's cards home. The deck is deleted only if the collection has never synced.

    A deletion always wins a sync, so it would strand any cards that a phone still had in the deck.
    """
    if not last_sync_ms(col):
        col.decks.remove([deck.id])
        return
    col.sched.empty_filtered_deck(deck.id)
    closed = _as_dict(col, deck.id)
    closed["terms"] = [[_NO_CARDS, 0, _Term.DUE]]  # With this search, Rebuild finds nothing.
    _save(col, closed, exam=deck.exam, is_closed=True)


def _as_dict(col: Collection, deck_id: DeckId) -> DeckDict:
    deck = col.decks.get(deck_id)
    assert deck
    return deck


def _save(col: Collection, deck: DeckDict, **mark: object) -> None:
    deck[_KEY] = {"version": _VERSION, "created": col.crt, "day": col.sched.today, **mark}
    col.decks.update_dict(deck)


def _weakest_first(col: Collection) -> "FilteredDeckConfig.SearchTerm.Order.ValueType":
    if col.get_config("fsrs", False):
        return _Term.RETRIEVABILITY_ASCENDING
    return getattr(_Term, "RELATIVE_OVERDUENESS", _Term.DUE)  # Anki 25.07 lacks this order.
