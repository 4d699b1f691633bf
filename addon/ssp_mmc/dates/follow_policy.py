"""Moves the cards that are not near their ideal interval. A second run moves nothing."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import numpy as np

from ..memory.arrays import Array, select
from .due_dates import DueDates
from .placement import DueWindows, fuzz_window
from .room import HORIZON, Room

# A card stays where it is if it is within this share of its ideal interval. Cost is flat around its
# minimum, so moving such a card gains next to nothing, and dates stay put when the policy is
# refreshed.
_NEAR_ENOUGH = 0.15
_TOMORROW = 1
# Spreading overdue cards, as when they are handed back to Anki, adds about this share of a usual
# day's study to each day.
_CATCH_UP_SHARE = 1 / 3
_LEAST_CATCH_UP_SECONDS = 300
_LONGEST_CATCH_UP = 180


class _WantedDays:
    """For each card, the days on which it may stay and the days to which it may move."""

    def __init__(self, dates: DueDates) -> None:
        self._dates = dates
        reviews = dates.reviews
        last = reviews.last
        everyone = np.arange(len(last))
        earliest, latest = fuzz_window(reviews.ideal, reviews.shortest, reviews.longest)
        near = np.floor(_NEAR_ENOUGH * reviews.ideal).astype(int)
        self.soonest_kept = last + np.minimum(earliest, reviews.ideal - near)
        self.latest_kept = last + np.maximum(
            latest, np.minimum(reviews.ideal + near, reviews.longest)
        )
        self.is_overdue = last + latest < _TOMORROW
        self.urgency = -last / reviews.ideal
        window = reviews.windows(
            everyone,
            ideal=np.maximum(last + reviews.ideal, _TOMORROW),
            earliest=np.maximum(last + earliest, _TOMORROW),
            latest=np.maximum(last + latest, _TOMORROW),
        )
        self.windows = dates.outside_breaks(everyone, window, first_day=_TOMORROW)
        for pause in dates.breaks:
            is_displaced = pause.cards & pause.covers(window.ideal)
            self.soonest_kept[is_displaced] = np.minimum(
                self.soonest_kept, pause.first - pause.length
            )[is_displaced]
            self.latest_kept[is_displaced] = np.maximum(
                self.latest_kept, pause.last + pause.length
            )[is_displaced]
        self.latest_kept = np.maximum(self.latest_kept, self.windows.latest)

    def unsettled(self) -> Array:
        """Returns the movable cards that are not on a day on which they may stay."""
        dates = self._dates
        cards = np.flatnonzero(dates.reviews.movable)
        due = dates.due[cards]
        soonest = self.soonest_kept[cards]
        is_near = (np.maximum(soonest, _TOMORROW) <= due) & (due <= self.latest_kept[cards])
        is_rightly_due = (due <= 0) & (soonest <= 0)
        is_unwelcome = select(self.windows, cards).is_day_off(due)
        for pause in dates.breaks:
            is_unwelcome |= pause.cards[cards] & pause.covers(due)
        return cards[~is_rightly_due & (~is_near | is_unwelcome)]


def follow_policy(dates: DueDates, *, spread_overdue: bool = True) -> None:
    """Moves every card to its ideal interval, however much work that adds to a future day.

    Cards whose ideal day has passed are spread over the days from tomorrow, or made due today if
    `spread_overdue` is False. Nothing else is added to today. Cards that are due, and should be,
    stay due.
    """
    wanted = _WantedDays(dates)
    cards = wanted.unsettled()
    late = cards[wanted.is_overdue[cards]]
    moving = cards[~wanted.is_overdue[cards]]
    # The span does not depend on which future day a card is due, so a second run finds the same
    # span.
    reviews = dates.reviews
    is_waiting = reviews.movable & wanted.is_overdue & (dates.due > 0)
    extra = max(dates.usual_load * _CATCH_UP_SHARE, _LEAST_CATCH_UP_SECONDS)
    span = min(ceil(reviews.seconds[is_waiting].sum() / extra), _LONGEST_CATCH_UP)
    days_off = int((reviews.week[is_waiting] == 0).sum(axis=1).max(initial=0))
    last_day = _TOMORROW + max(span - 1, days_off) + sum(pause.length for pause in dates.breaks)
    if spread_overdue:
        late = late[(dates.due[late] < _TOMORROW) | (dates.due[late] > last_day)]
    dates.lift(np.append(moving, late))
    dates.place(moving, select(wanted.windows, moving))
    late = late[np.argsort(-wanted.urgency[late], kind="stable")]
    if spread_overdue:
        dates.spread(late, first=_TOMORROW, last=last_day)
    else:
        dates.book(late, np.zeros(len(late), int))


def follow_policy_within(dates: DueDates, room: Room) -> Array:
    """Moves each card as far towards its ideal day as `room` allows, the most urgent first.

    Returns the cards that should come sooner but are still waiting for room.
    """
    wanted = _WantedDays(dates)
    windows = _on_one_side_of_horizon(wanted.windows)

    def unsettled() -> Array:
        cards = wanted.unsettled()
        return cards[np.argsort(-wanted.urgency[cards], kind="stable")]

    def admit(cards: Array, days: Array) -> Array:
        """Moves the cards that may go to these days, and returns a mask of those that moved."""
        rows = np.flatnonzero(room.has_room(cards, days))
        rows = rows[room.may_advance[cards[rows]] | (days[rows] > dates.due[cards[rows]])]
        rows = rows[dates.is_open(cards[rows], days[rows])]
        rows = rows[dates.reviews.siblings.allow(cards[rows], days[rows], dates.due)]
        rows = rows[dates.reviews.siblings.one_a_note(cards[rows])]
        rows = rows[room.admits(cards[rows], days[rows])]
        room.move(cards[rows], old=dates.due[cards[rows]], new=days[rows])
        dates.move(cards[rows], days[rows])
        is_moved = np.zeros(len(cards), bool)
        is_moved[rows] = True
        return is_moved

    # First, each card is offered the day that balances the load best. Cards whose ideal day has
    # passed are left for the next stage.
    cards = unsettled()
    cards = cards[~wanted.is_overdue[cards]]
    present = dates.due[cards]
    dates.lift(cards)
    dates.place(cards, select(windows, cards))
    balanced = dates.due[cards]
    dates.move(cards, present)
    is_later = balanced > present
    for part in (is_later, ~is_later):
        waiting = cards[part]
        days = balanced[part]
        while (is_moved := admit(waiting, days)).any():
            waiting = waiting[~is_moved]
            days = days[~is_moved]

    # Each move frees room on the day that the card left, so we repeat until no card can move.
    has_moved = True
    while has_moved:
        cards = unsettled()
        later = cards[dates.due[cards] < windows.latest[cards]]
        has_moved = _sweep(
            later,
            start=windows.latest[later],
            end=np.maximum(dates.due[later], 0),
            step=-1,
            admit=admit,
        )
        cards = unsettled()
        sooner = cards[(dates.due[cards] > windows.earliest[cards]) & room.may_advance[cards]]
        start = windows.earliest[sooner]
        end = dates.due[sooner]
        # A card that finds no room before the horizon waits on its present date. Otherwise all such
        # cards would take the first day on which room is not counted.
        end = np.where(start < HORIZON, np.minimum(end, HORIZON), end)
        has_moved |= _sweep(sooner, start=start, end=end, step=1, admit=admit)
    cards = unsettled()
    return np.sort(cards[dates.due[cards] > wanted.latest_kept[cards]])


def _on_one_side_of_horizon(windows: DueWindows) -> DueWindows:
    """Cuts each window that spans the horizon down to the side that holds its ideal day.

    Room is counted only before the horizon, so the cards that are refused there would otherwise
    crowd onto the days just after it.
    """
    is_far = np.clip(windows.ideal, windows.earliest, windows.latest) >= HORIZON
    return replace(
        windows,
        earliest=np.where(is_far, np.maximum(windows.earliest, HORIZON), windows.earliest),
        latest=np.where(is_far, windows.latest, np.minimum(windows.latest, HORIZON - 1)),
    )


def _sweep(
    cards: Array, *, start: Array, end: Array, step: int, admit: Callable[[Array, Array], Array]
) -> bool:
    """Offers each card the days from its `start` towards its `end`, until it is admitted to one.

    The `end` itself is not offered. Returns whether any card moved.
    """
    moves = 0
    day = start.copy()
    is_waiting = (end - day) * step > 0
    # Beyond the horizon, cards do not compete for room, so they all try their days at once.
    while (rows := np.flatnonzero(is_waiting & (day >= HORIZON))).size:
        is_moved = admit(cards[rows], day[rows])
        moves += int(is_moved.sum())
        day[rows] += step
        is_waiting[rows] = ~is_moved & (day[rows] != end[rows])
    rows = np.flatnonzero(is_waiting)
    offered_day = int(step * (step * day[rows]).min()) if rows.size else 0
    while rows.size:
        offered = rows[step * day[rows] <= step * offered_day]
        is_moved = admit(cards[offered], np.full(len(offered), offered_day))
        moves += int(is_moved.sum())
        is_waiting[offered[is_moved]] = False
        offered_day += step
        rows = rows[is_waiting[rows] & ((end[rows] - offered_day) * step > 0)]
        if rows.size:
            offered_day = step * max(step * offered_day, int((step * day[rows]).min()))
    return moves > 0
