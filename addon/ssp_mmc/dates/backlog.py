"""Moves cards to ease a backlog, or to keep a break free."""

from collections.abc import Callable

import numpy as np

from ..errors import UserError, require_between
from ..memory.arrays import Array
from ..translation import _
from .due_dates import DueDates

# A `Cost` takes cards and days, and returns the total seconds that each card will cost if its next
# review is on that day.
Cost = Callable[[Array, Array], Array]
LONGEST_DELAY = 365


def spread_backlog(dates: DueDates, urgency: Callable[[Array], Array], days: int) -> None:
    """Deals the due cards out over this many days, the most urgent first, starting with today."""
    require_between(_("The number of days"), days, 1, LONGEST_DELAY)
    cards = np.flatnonzero(dates.reviews.movable & (dates.due <= 0))
    cards = cards[np.argsort(-urgency(cards), kind="stable")]
    dates.lift(cards)
    dates.spread(cards, first=0, last=days - 1)
    # A card that stays on today is already due, so its date need not change.
    staying = cards[dates.due[cards] == 0]
    dates.move(staying, dates.reviews.due[staying])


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
