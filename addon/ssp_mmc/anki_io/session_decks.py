"""Builds, finds and closes the filtered decks that hold study sessions.

When a card in a filtered deck is exported, the deck is exported with it. So the deck must hold
nothing that the user typed: its searches list ids, and it identifies its session by a digest.
"""

import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from anki.collection import Collection
from anki.consts import QUEUE_TYPE_REV
from anki.decks import DeckDict, DeckId, FilteredDeckConfig

from .database import database
from .private import get_cards, update_cards
from .sync_state import last_sync_ms

if TYPE_CHECKING:
    from ..sessions.session import StudySession

_KEY = "sspMmc"
_VERSION = 2
_NO_CARDS = "cid:0"
_Term = FilteredDeckConfig.SearchTerm


class SessionDeck(NamedTuple):
    id: DeckId
    key: str  # This is the `digest` of the session's key.
    day: int  # This is the day on which we last built or closed the deck.
    has_stored_exam: bool  # This is False for catching up, and for the command line's exams.
    is_closed: bool


def digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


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
            key=mark["exam"] if "version" in mark else digest(mark["exam"]),
            day=mark["day"],
            has_stored_exam=mark.get("has_stored_exam", False),
            is_closed=mark.get("is_closed", False),
        )
        for deck_id, mark in marks
        if mark.get("created") == created
    )


def session_deck(col: Collection, key: str) -> SessionDeck | None:
    return next((deck for deck in session_decks(col) if deck.key == digest(key)), None)


def cards_in(col: Collection, decks: Iterable[SessionDeck]) -> list[int]:
    return sorted(card for deck in decks for card in col.decks.cids(deck.id))


def has_changed_since(col: Collection, deck: SessionDeck, seconds: int) -> bool:
    """Returns whether the user has answered or moved a card in the deck since the time `seconds`.

    Our own moves do not count, because they never move a card's `mod` forward.
    """
    query = "select 1 from cards where did = ? and mod >= ? limit 1"
    return bool(database(col).scalar(query, deck.id, seconds))


def build_session_deck(col: Collection, session: "StudySession", *, has_stored_exam: bool) -> None:
    """Creates or refills the session's deck. Anki first sends home any cards left in it."""
    existing = session_deck(col, session.key)
    deck = col.sched.get_or_create_filtered_deck(existing.id if existing else DeckId(0))
    if not existing or existing.is_closed:
        deck.name = session.name
    deck.config.reschedule = True
    del deck.config.search_terms[:]
    for cards in (session.cards.reviews, session.cards.new_cards):
        search = "cid:" + ",".join(map(str, cards.tolist() or [0]))
        deck.config.search_terms.append(_Term(search=search, limit=len(cards), order=_Term.DUE))
    built = _as_dict(col, DeckId(col.sched.add_or_update_filtered_deck(deck).id))
    _put_in_order(col, session.cards.reviews.tolist())
    # Only FSRS has an order by recall. Under SM-2, the most overdue cards are the nearest thing.
    weakest_first = _Term.RETRIEVABILITY_ASCENDING if col.get_config("fsrs", False) else _Term.DUE
    built["terms"] = [
        [rule.search, rule.limit, weakest_first if rule.weakest_first else _Term.DUE]
        for rule in session.rebuild_rules
    ]
    _save(col, built, exam=digest(session.key), has_stored_exam=has_stored_exam)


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
    _save(col, closed, exam=deck.key, is_closed=True)


def _as_dict(col: Collection, deck_id: DeckId) -> DeckDict:
    deck = col.decks.get(deck_id)
    assert deck
    return deck


def _save(col: Collection, deck: DeckDict, **mark: object) -> None:
    deck[_KEY] = {"version": _VERSION, "created": col.crt, "day": col.sched.today, **mark}
    col.decks.update_dict(deck)


def _put_in_order(col: Collection, card_ids: list[int]) -> None:
    """Makes Anki show these review cards in this order, so that stopping early loses least.

    In a filtered deck, a card's `due` is its position.
    """
    cards = [
        card
        for card in get_cards(col, card_ids)
        if card.original_deck_id and card.queue == QUEUE_TYPE_REV
    ]
    for card, position in zip(cards, sorted(card.due for card in cards), strict=True):
        card.due = position
    update_cards(col, cards)
