"""Tells how far behind some cards are, and builds the session that catches up on them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..anki_io.tables import find_cards
from ..cards.snapshot import CardSnapshot
from ..dates.plan import Plan
from ..errors import UserError, require_between
from ..memory.arrays import Array
from ..sessions.backlog_forecast import BacklogForecast, forecast_backlog
from ..sessions.catch_up import UsualStudy, pick_due_cards, pick_early_cards, usual_study
from ..sessions.session import Material, RebuildRule, StudySession
from ..settings import MOST_MINUTES
from ..translation import _
from .collection import CollectionView
from .reschedule import plan_without_moves
from .sessions import material_of

# An exam's key is its search. This is not a valid search, so no exam can have the same key.
SESSION_KEY = "(catch up"
EXTRA_MINUTES = 10  # A session lasts this long once the day's usual minutes are used up.
_LEAST_MINUTES_LEFT = 2.0
_SPARE_MINUTES = 60  # A shortlist holds cards for this many minutes more than the usual ones.


class Backlog(NamedTuple):
    due: int  # This counts today's cards as well as the overdue ones.
    minutes_spent_today: float
    forecast: BacklogForecast
    blocking_limit: int | None  # If set, this review limit of Anki's keeps new cards from showing.

    @property
    def minutes_left(self) -> float:
        """Returns what is left of today's usual minutes, or 0 if that is next to nothing."""
        return _minutes_left(self.forecast.usual_minutes, spent=self.minutes_spent_today)


class CatchUpPreview(NamedTuple):
    backlog: Backlog
    session: StudySession


@dataclass
class _Cards:
    """The cards that a search finds in the presets that are switched on."""

    view: CollectionView
    search: str
    shortlist: Array | None = None  # If this is given, only these cards are read.

    @cached_property
    def snapshot(self) -> CardSnapshot:
        if self.shortlist is not None:
            return self.view.cards(self.shortlist)
        return self.view.all_cards_choosing(self.view.find(self.search))

    @cached_property
    def parts(self) -> list[Material]:
        return material_of(self.view, self.snapshot, key=SESSION_KEY)

    @cached_property
    def rows(self) -> Array:
        return np.concatenate([part.group.rows[part.is_included] for part in self.parts])

    @cached_property
    def due_ids(self) -> Array:
        ids = np.concatenate([p.group.cards.id[p.is_included & p.is_free] for p in self.parts])
        return np.intersect1d(ids, find_cards(self.view.col, "is:due"), assume_unique=True)

    @cached_property
    def minutes_spent_today(self) -> float:
        minutes = (part.intervals.review_minutes_today[part.is_included] for part in self.parts)
        return float(sum(own.sum() for own in minutes))

    @cached_property
    def blocking_limit(self) -> int | None:
        """Returns the review limit that keeps Anki from showing new cards, if one does."""
        snapshot = self.snapshot
        decks = self.view.decks
        top = decks.lineage[snapshot.deck_places, 0]
        is_due = np.isin(snapshot.cards.id, self.due_ids)
        is_full = np.bincount(top[is_due], minlength=len(decks)) >= decks.review_limits
        with_new_cards = np.unique(top[self.rows[snapshot.cards.is_new[self.rows]]])
        with_new_cards = with_new_cards[decks.new_limits[with_new_cards] > 0]
        if decks.new_ignore_review_limit or not with_new_cards.size:
            return None
        is_blocked = is_full[with_new_cards].all()
        return int(decks.review_limits[with_new_cards].sum()) if is_blocked else None

    @cached_property
    def usual(self) -> UsualStudy:
        limits = self.view.ankis_limits(self.rows)
        is_blocked = self.blocking_limit is not None
        return usual_study(self.parts, limits, are_new_cards_blocked=is_blocked)

    def backlog(self) -> Backlog:
        spent = self.minutes_spent_today
        return Backlog(
            due=len(self.due_ids),
            minutes_spent_today=spent,
            forecast=forecast_backlog(self.parts, self.usual, minutes_spent_today=spent),
            blocking_limit=self.blocking_limit,
        )

    def session(self, minutes: float | None) -> StudySession:
        if minutes is None:
            left = _minutes_left(self.usual.review_minutes, spent=self.minutes_spent_today)
            minutes = left or EXTRA_MINUTES
        require_between(_("The number of minutes"), minutes, 1, MOST_MINUTES)
        if self.due_ids.size:
            cards = pick_due_cards(self.parts, self.due_ids, minutes=minutes)
        else:
            cards = pick_early_cards(self.parts, minutes=minutes)
        decks = np.unique(self.snapshot.cards.deck[self.rows]).tolist()
        rule = RebuildRule(f"did:{','.join(map(str, decks))} is:due", len(cards.reviews))
        return StudySession(SESSION_KEY, _("Catch up"), cards, rebuild_rules=(rule,))


def backlog_of(view: CollectionView, search: str) -> Backlog:
    return _Cards(view, search).backlog()


def due_cards(view: CollectionView, search: str) -> Array:
    """Returns the ids of the cards that `Backlog.due` counts."""
    return _Cards(view, search).due_ids


def backlog_with_shortlist(view: CollectionView, search: str) -> tuple[Backlog, Array]:
    """Also returns the most urgent cards, from which today's sessions can be picked quickly."""
    cards = _Cards(view, search)
    minutes = cards.usual.review_minutes + _SPARE_MINUTES
    return cards.backlog(), pick_due_cards(cards.parts, cards.due_ids, minutes=minutes).reviews


def session_from_shortlist(
    view: CollectionView, search: str, shortlist: Array, *, minutes: float
) -> StudySession:
    """Returns the same as `catch_up_session`, without reading the whole log if that can be avoided.

    A card's urgency stays the same all day, unless the card is answered.
    """
    due = find_cards(view.col, f"({search}) is:due")
    in_steps = find_cards(view.col, f"({search}) is:due is:learn")
    candidates = np.union1d(np.intersect1d(shortlist, due), in_steps)
    with suppress(UserError):  # The shortlist may be used up.
        session = _Cards(view, search, candidates).session(minutes)
        if session.size < len(candidates) or len(candidates) == len(due):
            return session
    return catch_up_session(view, search, minutes=minutes)


def catch_up_session(
    view: CollectionView, search: str, *, minutes: float | None = None
) -> StudySession:
    """Returns the most urgent due cards or, if none is due, those most worth an early review.

    By default, the session fills what is left of the user's usual minutes today.
    """
    return _Cards(view, search).session(minutes)


def preview_catch_up(
    view: CollectionView, search: str, *, minutes: float | None = None
) -> CatchUpPreview:
    cards = _Cards(view, search)
    session = cards.session(minutes)
    return CatchUpPreview(cards.backlog(), session)


def plan_catch_up(view: CollectionView, session: StudySession) -> Plan:
    """Returns a plan that builds the session, so that it can be rolled back like a reschedule."""
    plan = plan_without_moves(view, _("Catch up"))
    return replace(plan, session=session if session.size else None)


def _minutes_left(usual: float, *, spent: float) -> float:
    left = usual - spent
    return left if left >= _LEAST_MINUTES_LEFT else 0.0
