"""Finds the top-level decks that have a backlog, for the deck screen."""

from typing import NamedTuple

import numpy as np

from ..anki_io.queries import cards_answered_since
from ..anki_io.searches import deck_search
from ..anki_io.session_decks import session_deck
from ..anki_io.tables import find_cards, read_cards
from ..dates.room import has_backlog, usual_day
from ..memory.arrays import Array
from ..sessions.backlog_forecast import SMALL_BACKLOG
from ..sessions.session import StudySession
from .catch_up import (
    EXTRA_MINUTES,
    SESSION_KEY,
    Backlog,
    backlog_with_shortlist,
    session_from_shortlist,
)
from .collection import CollectionView
from .solve import intervals_of

_MOST_DECKS = 4  # Old decks that were given up must not fill the screen.
_NOTABLE_CHANGE = 0.1  # A forecast is renewed once the day's cards have changed by this share.


class DeckBehind(NamedTuple):
    name: str
    search: str
    backlog: Backlog
    shortlist: Array  # These are the ids of the deck's most urgent cards.

    def has_used_up_shortlist(self, due_ids: Array) -> bool:
        return bool(np.isin(self.shortlist, due_ids).sum() < len(self.shortlist) / 4)

    def session(self, view: CollectionView) -> StudySession:
        minutes = self.backlog.minutes_left or EXTRA_MINUTES
        return session_from_shortlist(view, self.search, self.shortlist, minutes=minutes)


class _Today(NamedTuple):
    """A deck's figures that can be counted without reading the whole review log."""

    due: int
    reviewed: int
    minutes: float

    @property
    def cards(self) -> int:
        """Returns the day's cards in all. Studying does not change this figure."""
        return self.due + self.reviewed


class DecksBehind:
    """Keeps each deck's forecast for the day, because making one reads the whole review log."""

    def __init__(self) -> None:
        self._inputs: object = None
        # For each deck's name, this has the day's cards at the last look, and any backlog found.
        self._known: dict[str, tuple[int, DeckBehind | None]] = {}
        self._last_studied_ms: Array | None = None

    def find(self, view: CollectionView) -> list[DeckBehind]:
        """Returns the decks that are behind or, if there are many, those studied most recently."""
        inputs = view.clock.today, view.decks.decks, [own.settings for own in view.presets]
        if inputs != self._inputs:
            self._inputs = inputs
            self._known = {}
            self._last_studied_ms = None
        due_ids = find_cards(view.col, "is:due")
        candidates = _decks_with_many_due(view, due_ids)
        if not candidates:
            return []
        if (last_studied_ms := self._last_studied_ms) is None:
            last_studied_ms = self._last_studied_ms = _last_studied_ms(view)
        found: list[DeckBehind] = []
        for place in sorted(candidates, key=lambda place: -last_studied_ms[place]):
            if len(found) == _MOST_DECKS:
                break
            today = candidates[place]
            name = "::".join(view.decks.decks[place].path)
            cards, deck = self._known.get(name, (0, None))
            has_changed = abs(today.cards - cards) > _NOTABLE_CHANGE * cards
            if has_changed or (deck and deck.has_used_up_shortlist(due_ids)):
                deck = _if_behind(view, place, name)
                self._known[name] = today.cards, deck
            if deck:
                backlog = deck.backlog._replace(due=today.due, minutes_spent_today=today.minutes)
                found.append(deck._replace(backlog=backlog))
        return sorted(found, key=lambda deck: deck.name)


def _last_studied_ms(view: CollectionView) -> Array:
    snapshot = view.all_cards
    latest = np.zeros(len(view.decks), np.int64)
    np.maximum.at(latest, view.decks.lineage[snapshot.deck_places, 0], snapshot.touched_ms)
    return latest


def _if_behind(view: CollectionView, place: int, name: str) -> DeckBehind | None:
    snapshot = view.all_cards
    if not has_backlog(snapshot, usual_day(snapshot), snapshot.cards.due)[place]:
        return None
    search = deck_search(view.col, name)
    return DeckBehind(name, search, *backlog_with_shortlist(view, search))


def _decks_with_many_due(view: CollectionView, due_ids: Array) -> dict[int, _Today]:
    """Returns the figures of each top-level deck that may be behind, by its place in the tree."""
    col = view.col
    tree = view.decks
    is_on = np.array([preset.is_on for preset in view.presets])

    def by_top_deck(deck_ids: Array, amounts: Array | int) -> Array:
        top = tree.lineage[tree.places(deck_ids), 0]
        return np.bincount(top, amounts * is_on[view.presets.numbers(deck_ids)], len(tree))

    cards = read_cards(col, due_ids)
    own_deck = session_deck(col, SESSION_KEY)
    due = by_top_deck(cards.deck, np.isin(cards.filtered_deck, [0, own_deck.id if own_deck else 0]))
    reviewed, minutes = np.zeros((2, len(tree)))
    answered = view.cards(cards_answered_since(col, 1000 * view.clock.morning))
    for group in answered.groups if (due > SMALL_BACKLOG).any() else ():
        if group.preset.is_on:
            spent = intervals_of(view, group).review_minutes_today
            reviewed += by_top_deck(group.cards.deck, spent > 0)
            minutes += by_top_deck(group.cards.deck, spent)

    # A review limit of 0 is how users put a deck on hold.
    may_be_behind = (due > SMALL_BACKLOG) & (tree.review_limits > 0)
    return {
        place: _Today(int(due[place]), int(reviewed[place]), float(minutes[place]))
        for place in np.flatnonzero(may_be_behind).tolist()
    }
