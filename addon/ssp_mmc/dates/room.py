"""Limits how much work a reschedule may add to each day."""

from typing import NamedTuple

import numpy as np

from ..cards.decks import DeckTree
from ..cards.snapshot import CardSnapshot
from ..memory.arrays import Array, clamp, rank_in_run, run_starts
from ..memory.revlog import DAY_SECONDS, REVIEW
from ..sessions.backlog_forecast import SMALL_BACKLOG
from ..simulation.waiting import EXTRA_TIME

# Room is tracked for this many days. Beyond them, fuzz spreads the cards well enough.
HORIZON = 730
# A day may gain this share of a usual day's reviews. It is lower than the share of time,
# EXTRA_TIME, because each added review can bring a lapse after it.
_EXTRA_REVIEWS = 0.1
_ONE_CARD_SECONDS = 15
RECENT_DAYS = 30  # A "usual day" of study is the mean of this many recent days.
_BUSY_RANK = 3  # A "busy day" is the third busiest of those, as the busiest may be an exception.


class UsualDay(NamedTuple):
    """The study on an average recent day, for each deck with its subdecks."""

    seconds: Array
    reviews: Array
    manageable: Array  # Up to this many overdue cards are no backlog.


def usual_day(snapshot: CardSnapshot) -> UsualDay:
    """Averages the study over the month up to the last answer in each top-level deck."""
    tree = snapshot.decks
    log = snapshot.log
    rows = np.flatnonzero(log.is_answer)
    deck = snapshot.deck_places[log.card[rows]]
    top = tree.lineage[deck, 0]
    time_ms = log.time_ms[rows]
    latest = np.zeros(len(tree), np.int64)
    np.maximum.at(latest, top, time_ms)
    age = (latest[top] - time_ms) // (DAY_SECONDS * 1000)
    is_recent = age < RECENT_DAYS
    rows = rows[is_recent]
    deck = deck[is_recent]

    seconds = np.zeros(len(tree))
    for group in snapshot.groups:
        own_deck = snapshot.deck_places[group.rows][group.histories.card]
        ago_ms = latest[tree.lineage[own_deck, 0]] - group.histories.time_ms
        is_counted = ago_ms < RECENT_DAYS * DAY_SECONDS * 1000
        seconds += np.bincount(own_deck, group.seconds * is_counted, len(tree))

    is_review = log.kind[rows] == REVIEW
    day = snapshot.clock.day_of(time_ms[is_recent][is_review])
    by_day = reviews_by_day(tree, deck[is_review], day)
    return UsualDay(
        seconds=tree.with_subdecks(seconds) / RECENT_DAYS,
        reviews=by_day.sum(axis=1) / RECENT_DAYS,
        manageable=manageable_reviews(by_day),
    )


def reviews_by_day(tree: DeckTree, deck: Array, day: Array) -> Array:
    """Counts a month's reviews, with a row for each deck and a column for each day in any order."""
    columns = RECENT_DAYS + 1
    own = np.bincount(deck * columns + day % columns, minlength=len(tree) * columns)
    return tree.with_subdecks(own.reshape(len(tree), columns))


def manageable_reviews(by_day: Array) -> Array:
    """Returns each deck's reviews on a busy day, as after days off, and at least a few."""
    busy = np.sort(by_day, axis=1)[:, -_BUSY_RANK]
    usual = by_day.sum(axis=1) / RECENT_DAYS
    return np.maximum(np.maximum(busy, usual), SMALL_BACKLOG)


def has_backlog(snapshot: CardSnapshot, usual: UsualDay, due: Array) -> Array:
    """Returns whether each deck has a backlog, if the snapshot's cards are due on these days."""
    tree = snapshot.decks
    due = due - snapshot.clock.today
    due_now, overdue = (
        np.bincount(snapshot.deck_places, snapshot.cards.is_scheduled & (due < day), len(tree))
        for day in (1, 0)
    )
    return is_backlog(tree, due=due_now, overdue=overdue, manageable=usual.manageable)


def is_backlog(tree: DeckTree, *, due: Array, overdue: Array, manageable: Array) -> Array:
    """Returns for each deck whether more is due than its limit, or more overdue than is manageable.

    `due` and `overdue` count each deck's own cards, without those of its subdecks.
    """
    is_over_limit = tree.with_subdecks(due) > tree.review_limits
    return is_over_limit | (tree.with_subdecks(overdue) > manageable)


class Room:
    """Tracks how much more each deck can take on each day.

    Cards are identified by their place in the arrays that the constructor is given.
    """

    def __init__(
        self,
        tree: DeckTree,
        usual: UsualDay,
        *,
        deck: Array,
        seconds: Array,
        due: Array,
        former_due: Array,
    ) -> None:
        """`former_due` has the dates before our earlier reschedules, which used up room too."""
        self._tree = tree
        self._deck = deck
        self._seconds = seconds
        self._top = tree.lineage[deck, 0]
        cards_due = self._by_day(due)
        self._spare_cards = tree.review_limits[:, None] - cards_due
        self._added_cards = np.maximum(cards_due - self._by_day(former_due), 0)
        self._added_seconds = np.maximum(
            self._by_day(due, seconds) - self._by_day(former_due, seconds), 0
        )
        self._extra_seconds = EXTRA_TIME * usual.seconds
        self._extra_cards = _EXTRA_REVIEWS * usual.reviews
        self.may_advance = np.ones(len(deck), bool)

    def hold_back(self, has_backlog: Array, due: Array) -> None:
        """Protects the decks that have a backlog.

        None of their cards may come sooner. Until such a deck can have caught up, none of its days
        may get fuller than it is under the dates in `due`.
        """
        self.may_advance = ~self._tree.any_above(has_backlog)[self._deck]
        excess = self._by_day(due) - self._tree.review_limits[:, None]
        is_behind = np.logical_and.accumulate(np.cumsum(excess, axis=1) > 0, axis=1)
        self._spare_cards += np.minimum(excess, 0) * (has_backlog[:, None] & is_behind)

    def admits(self, cards: Array, days: Array) -> Array:
        """Returns a mask of the cards that fit on their days together.

        Cards are served in the order given, as long as their deck and all of its parents have room.
        """
        is_admitted = self.has_room(cards, days)
        rows = np.flatnonzero(is_admitted & (days < HORIZON))
        cards = cards[rows]
        days = days[rows]
        top = self._top[cards]
        count, seconds = _running_totals(top * HORIZON + days, self._seconds[cards])
        fits = self._fits(top, days, count=count, seconds=seconds)
        for deck in self._tree.lineage[self._deck[cards]].T:
            count, _seconds = _running_totals(deck * HORIZON + days, self._seconds[cards])
            fits &= (deck < 0) | (count <= self._spare_cards[deck, days])
        is_admitted[rows] = fits
        return is_admitted

    def has_room(self, cards: Array, days: Array) -> Array:
        """Returns whether each card would fit on its day if it were the only one to move."""
        near = np.minimum(days, HORIZON - 1)
        fits = self._fits(self._top[cards], near, count=1, seconds=self._seconds[cards])
        for deck in self._tree.lineage[self._deck[cards]].T:
            fits &= (deck < 0) | (self._spare_cards[deck, near] > 0)
        return fits | (days >= HORIZON)

    def move(self, cards: Array, *, old: Array, new: Array) -> None:
        for days, sign in ((old, -1), (new, 1)):
            near = cards[days < HORIZON]
            days = np.maximum(days[days < HORIZON], 0)
            np.add.at(self._added_cards, (self._top[near], days), sign)
            np.add.at(self._added_seconds, (self._top[near], days), sign * self._seconds[near])
            for deck in self._tree.lineage[self._deck[near]].T:
                np.add.at(self._spare_cards, (deck[deck >= 0], days[deck >= 0]), -sign)

    def _fits(self, top: Array, days: Array, *, count: Array | int, seconds: Array) -> Array:
        added = self._added_cards[top, days]
        added_seconds = self._added_seconds[top, days]
        # A deck that is hardly studied can still take one card a day.
        fits = added + count <= np.maximum(self._extra_cards[top], 1)
        is_alone = (
            (count == 1) & (added_seconds < 1e-6) & (self._extra_seconds[top] < _ONE_CARD_SECONDS)
        )
        return fits & (is_alone | (added_seconds + seconds <= self._extra_seconds[top]))

    def _by_day(self, due: Array, weights: Array | None = None) -> Array:
        cell = self._deck * (HORIZON + 1) + clamp(due, 0, HORIZON)
        own = np.bincount(cell, weights, len(self._tree) * (HORIZON + 1)).astype(float)
        return self._tree.with_subdecks(own.reshape(-1, HORIZON + 1)[:, :HORIZON])


def _running_totals(group: Array, seconds: Array) -> tuple[Array, Array]:
    """Returns, for each row, the count and the seconds of its group's rows up to and with it."""
    order = np.argsort(group, kind="stable")
    rank = rank_in_run(run_starts(group[order]))
    total = np.cumsum(seconds[order])
    first = np.arange(len(order)) - rank
    count, so_far = np.empty((2, len(order)))
    count[order] = rank + 1
    so_far[order] = total - (total - seconds[order])[first]
    return count, so_far
