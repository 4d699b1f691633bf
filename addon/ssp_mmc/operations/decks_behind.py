"""Finds the top-level decks that have a backlog, for the deck screen."""

from typing import NamedTuple

import numpy as np

from ..anki_io.queries import (
    cards_answered_since,
    count_by_deck,
    count_due_by_deck,
    read_reviews_since,
)
from ..anki_io.searches import deck_search
from ..anki_io.session_decks import session_deck
from ..anki_io.tables import find_cards
from ..dates.room import (
    RECENT_DAYS,
    has_backlog,
    is_backlog,
    manageable_reviews,
    reviews_by_day,
    usual_day,
)
from ..memory.arrays import Array
from ..memory.revlog import DAY_SECONDS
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
    """Keeps each deck's forecast for the day, because making one reads the whole review log.

    That log is not read if the due cards and the last weeks' reviews show that no deck is behind.
    """

    def __init__(self) -> None:
        self._inputs: object = None
        # For each deck's place, this has the day's cards at the last look, and any backlog found.
        self._known: dict[int, tuple[int, DeckBehind | None]] = {}
        self._last_studied_ms: Array | None = None
        self._manageable: Array | None = None

    def find(self, view: CollectionView) -> list[DeckBehind]:
        """Returns the decks that are behind or, if there are many, those studied most recently."""
        inputs = view.clock.today, view.decks.decks, [own.settings for own in view.presets]
        if inputs != self._inputs:
            self._inputs = inputs
            self._known = {}
            self._last_studied_ms = None
            self._manageable = None
        if self._manageable is None:
            self._manageable = _surely_manageable(view)
        may_be_behind = _may_be_behind(view, self._manageable)
        # A deck keeps its line while the user is catching up on it.
        may_be_behind[[place for place, (_cards, deck) in self._known.items() if deck]] = True
        if not may_be_behind.any():
            return []
        due_ids = _due_cards(view)
        candidates = _decks_with_many_due(view, due_ids, may_be_behind)
        if not candidates:
            return []
        if (last_studied_ms := self._last_studied_ms) is None:
            last_studied_ms = self._last_studied_ms = _last_studied_ms(view)
        found: list[DeckBehind] = []
        for place in sorted(candidates, key=lambda place: -last_studied_ms[place]):
            if len(found) == _MOST_DECKS:
                break
            today = candidates[place]
            cards, deck = self._known.get(place, (0, None))
            has_changed = abs(today.cards - cards) > _NOTABLE_CHANGE * cards
            if has_changed or (deck and deck.has_used_up_shortlist(due_ids)):
                deck = _if_behind(view, place)
                self._known[place] = today.cards, deck
            if deck:
                backlog = deck.backlog._replace(due=today.due, minutes_spent_today=today.minutes)
                found.append(deck._replace(backlog=backlog))
        return sorted(found, key=lambda deck: deck.name)


def _surely_manageable(view: CollectionView) -> Array:
    """Returns how many overdue cards are surely no backlog in each deck, going by the last weeks.

    These weeks lie within the month that `usual_day` looks at, so its figure is never lower.
    """
    since_ms = 1000 * (view.clock.morning - (RECENT_DAYS - 2) * DAY_SECONDS)
    deck_ids, time_ms = read_reviews_since(view.col, since_ms)
    tree = view.decks
    by_day = reviews_by_day(tree, tree.places(deck_ids), view.clock.day_of(time_ms))
    return manageable_reviews(by_day)


def _may_be_behind(view: CollectionView, manageable: Array) -> Array:
    """Marks the decks for which it is worth reading the whole log."""
    tree = view.decks
    counts = count_due_by_deck(view.col, view.clock.today)
    places = tree.places(counts.deck)
    due = np.bincount(places, counts.due, len(tree))
    overdue = np.bincount(places, counts.overdue, len(tree))
    # A review limit of 0 is how users put a deck on hold.
    is_on_hold = tree.review_limits <= 0
    return is_backlog(tree, due=due, overdue=overdue, manageable=manageable) & ~is_on_hold


def _due_cards(view: CollectionView) -> Array:
    """Returns the ids of the due cards, without those in any filtered deck but our session's."""
    session = session_deck(view.col, SESSION_KEY)
    in_session = f"or did:{session.id}" if session else ""
    return find_cards(view.col, f"is:due (-deck:filtered {in_session})")


def _last_studied_ms(view: CollectionView) -> Array:
    snapshot = view.all_cards
    latest = np.zeros(len(view.decks), np.int64)
    np.maximum.at(latest, view.decks.lineage[snapshot.deck_places, 0], snapshot.touched_ms)
    return latest


def _if_behind(view: CollectionView, place: int) -> DeckBehind | None:
    snapshot = view.all_cards
    if not has_backlog(snapshot, usual_day(snapshot), snapshot.cards.due)[place]:
        return None
    name = "::".join(view.decks.decks[place].path)
    search = deck_search(view.col, name)
    return DeckBehind(name, search, *backlog_with_shortlist(view, search))


def _decks_with_many_due(
    view: CollectionView, due_ids: Array, may_be_behind: Array
) -> dict[int, _Today]:
    """Returns the figures of each top-level deck that may be behind, by its place in the tree."""
    col = view.col
    tree = view.decks
    is_on = np.array([preset.is_on for preset in view.presets])

    def by_top_deck(deck_ids: Array, amounts: Array | int) -> Array:
        top = tree.lineage[tree.places(deck_ids), 0]
        return np.bincount(top, amounts * is_on[view.presets.numbers(deck_ids)], len(tree))

    counts = count_by_deck(col, due_ids)
    due = by_top_deck(counts.deck, counts.cards)
    is_candidate = may_be_behind & (due > SMALL_BACKLOG)
    reviewed, minutes = np.zeros((2, len(tree)))
    answered = view.cards(cards_answered_since(col, 1000 * view.clock.morning))
    for group in answered.groups if is_candidate.any() else ():
        if group.preset.is_on:
            spent = intervals_of(view, group).review_minutes_today
            reviewed += by_top_deck(group.cards.deck, spent > 0)
            minutes += by_top_deck(group.cards.deck, spent)

    return {
        place: _Today(int(due[place]), int(reviewed[place]), float(minutes[place]))
        for place in np.flatnonzero(is_candidate).tolist()
    }
