"""The filtered decks that hold exam sessions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId, FilteredDeckConfig

from ..memory.arrays import Array
from ..scheduling.exam_session import ExamSession

_KEY = "sspMmc"
_Term = FilteredDeckConfig.SearchTerm


class SessionDeck(NamedTuple):
    id: DeckId
    exam: str  # the exam's key
    day: int  # on which we built it


def session_decks(col: Collection) -> list[SessionDeck]:
    marks = ((deck["id"], deck.get(_KEY, {})) for deck in col.decks.all() if deck["dyn"])
    # One that came in a shared deck is not ours.
    return [
        SessionDeck(deck, mark["exam"], mark["day"])
        for deck, mark in marks
        if mark.get("created") == col.crt
    ]


def session_deck(col: Collection, exam: str) -> SessionDeck | None:
    return next((deck for deck in session_decks(col) if deck.exam == exam), None)


def cards_in(col: Collection, decks: Iterable[SessionDeck]) -> Array:
    return np.array(sorted(card for deck in decks for card in col.decks.cids(deck.id)), np.int64)


def build_session_deck(col: Collection, session: ExamSession) -> None:
    """What was left in it goes home first."""
    existing = session_deck(col, session.exam)
    deck = col.sched.get_or_create_filtered_deck(existing.id if existing else DeckId(0))
    deck.name = deck.name if existing else session.name
    deck.config.reschedule = True
    weakest_first = _weakest_first(col)
    del deck.config.search_terms[:]
    for cards, order in ((session.reviews, weakest_first), (session.new_cards, _Term.DUE)):
        search = "cid:" + ",".join(map(str, cards.tolist() or [0]))
        deck.config.search_terms.append(_Term(search=search, limit=len(cards), order=order))
    built = col.decks.get(DeckId(col.sched.add_or_update_filtered_deck(deck).id))
    assert built
    # These searches are not run now. They are what Rebuild finds on a later day, as on a phone.
    material = f"({session.search})" if session.search.strip() else ""
    built["terms"] = [
        [f"{material} is:new".strip(), session.usual_new_cards, _Term.DUE],
        [f"{material} -is:new -rated:1".strip(), session.usual_reviews, weakest_first],
    ]
    built[_KEY] = {"exam": session.exam, "day": col.sched.today, "created": col.crt}
    col.decks.update_dict(built)


def _weakest_first(col: Collection) -> "FilteredDeckConfig.SearchTerm.Order.ValueType":
    if col.get_config("fsrs", False):
        return _Term.RETRIEVABILITY_ASCENDING
    return getattr(_Term, "RELATIVE_OVERDUENESS", _Term.DUE)  # not in Anki 25.07
