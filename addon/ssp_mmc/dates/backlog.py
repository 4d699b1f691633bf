"""Implements the backlog tools. Each tool moves the cards that lose least by being moved."""

from collections.abc import Callable

import numpy as np

from ..errors import UserError, require_between
from ..memory.arrays import Array
from ..translation import _
from .due_dates import DueDates

# A `Cost` takes cards and days, and returns the total seconds that each card will cost if its next
# review is on that day.
Cost = Callable[[Array, Array], Array]
MOST_CARDS = 1_000_000
LONGEST_DELAY = 365
_LONGEST_FLATTENING = 3650
_TRIAL_DELAY = 7  # `flatten` ranks the cards by what a delay of this many days would cost.


def postpone(dates: DueDates, cost: Cost, count: int, days: int) -> None:
    """Spreads `count` of today's cards over the next `days` days."""
    require_between(_("The number of cards"), count, 1, MOST_CARDS)
    require_between(_("The number of days"), days, 1, LONGEST_DELAY)
    cards = np.flatnonzero(dates.reviews.movable & (dates.due <= 0))
    today = np.zeros(len(cards), int)
    chosen = _cheapest_first(dates, cost, cards, today, today + days)[:count]
    dates.lift(chosen)
    dates.spread(chosen[::-1], first=1, last=days)


def advance(dates: DueDates, cost: Cost, count: int) -> None:
    """Brings `count` future cards to today."""
    require_between(_("The number of cards"), count, 1, MOST_CARDS)
    cards = np.flatnonzero(dates.reviews.movable & (dates.due > 0) & (dates.reviews.last < 0))
    chosen = _cheapest_first(dates, cost, cards, dates.due[cards], 0 * cards)[:count]
    dates.move(chosen, 0 * chosen)


def flatten(dates: DueDates, cost: Cost, limit: int) -> None:
    """Carries each day's cards beyond `limit` over to the next day with room."""
    require_between(_("The daily limit"), limit, 1, MOST_CARDS)
    reviews = dates.reviews
    day_of = np.maximum(dates.due, 0)
    cards = np.flatnonzero(reviews.movable)
    if len(cards) > limit * _LONGEST_FLATTENING:
        raise UserError(
            _("At that limit the cards would need over ten years. Choose a higher one.")
        )
    cards = _cheapest_first(dates, cost, cards, day_of[cards], day_of[cards] + _TRIAL_DELAY)[::-1]
    # These are places in `cards`, sorted by due day.
    arrivals = np.argsort(day_of[cards], kind="stable")
    arrival_day = day_of[cards[arrivals]]
    fixed_day = np.sort(day_of[~reviews.movable])
    booked = day_of[cards]
    waiting = np.zeros(0, int)
    day = 0
    taken = 0
    # Each day, the cards that fall due join a queue, and those that lose most by a delay are served
    # first.
    while taken < len(cards) or waiting.size:
        day = day if waiting.size else int(arrival_day[taken])
        until = int(arrival_day.searchsorted(day, "right"))
        waiting = np.sort(np.append(waiting, arrivals[taken:until]), kind="stable")
        taken = until
        room = limit - int(fixed_day.searchsorted(day, "right") - fixed_day.searchsorted(day))
        is_welcome = dates.is_open(cards[waiting], np.full(len(waiting), day)) | (
            booked[waiting] == day
        )
        served = np.flatnonzero(is_welcome)[: max(room, 0)]
        booked[waiting[served]] = day
        waiting = np.delete(waiting, served)
        day = day + 1
    moved = booked != day_of[cards]
    dates.move(cards[moved], booked[moved])


def take_break(dates: DueDates, cost: Cost, first: int, last: int) -> None:
    """Moves the cards due from `first` to `last` into equally long spans before and after."""
    if not 0 <= first <= last <= LONGEST_DELAY:
        raise UserError(_("A break must lie within the coming year and not end before it starts."))
    day_of = np.maximum(dates.due, 0)
    length = last - first + 1
    cards = np.flatnonzero(dates.reviews.movable & (first <= day_of) & (day_of <= last))
    start = max(first - length, 1)
    before = np.full(len(cards), (start + first) // 2)
    loss_if_early = (
        cost(cards, before) - cost(cards, 0 * cards + last + (length + 1) // 2)
    ) / dates.reviews.seconds[cards]
    # A card comes before the break only if that is cheaper than coming after it, and the days
    # before the break take no more than their share of the cards.
    days_before = max(first - start, 0)
    early_count = min(
        int((loss_if_early < 0).sum()), len(cards) * days_before // (days_before + length)
    )
    early, late = np.split(cards[np.argsort(loss_if_early, kind="stable")], [early_count])
    dates.lift(cards)
    if early.size:
        dates.spread(early[np.argsort(day_of[early], kind="stable")], first=start, last=first - 1)
    dates.spread(late, first=last + 1, last=last + length)


def _cheapest_first(dates: DueDates, cost: Cost, cards: Array, old: Array, new: Array) -> Array:
    """Sorts the cards by what moving from `old` to `new` costs, per second of review."""
    loss = (cost(cards, new) - cost(cards, old)) / dates.reviews.seconds[cards]
    return cards[np.argsort(loss, kind="stable")]
