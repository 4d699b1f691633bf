"""Keeps account of what is left of each day's limits, in one copy of a simulation."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from ..memory.arrays import Array
from .world import World

_ROOMY = 0.7  # A day without a time limit has room to spare up to this share of its review limit.
_LONG_WAIT = 10  # Behind a backlog of this many days, cards that fall due make no difference yet.
_FAR_OVER = 2  # With this multiple of the review limit waiting, no new card fits in any case.


class Queue(NamedTuple):
    """Describes cards that wait for their review, in the order in which they are taken."""

    due: Sequence[float]  # No card is taken before this day. The days do not fall.
    # Entry n holds the expected seconds of all cards before card n, so there is one entry more than
    # there are cards. The first entry need not be 0.
    seconds_before: Sequence[float]
    ahead_of_new: float  # This many cards have their time reserved before any goes to new cards.


class Allowance:
    def __init__(self, world: World, *, seconds: Array, reviews: Array, new_cards: Array) -> None:
        """Each array has one entry for each day."""
        self._world = world
        self._new_card_cost = world.learner.new_card_cost
        self._seconds_left = seconds.tolist()
        self._review_limit = reviews.tolist()
        self._reviews_left = reviews.tolist()
        self._spare_reviews = ((1 - _ROOMY) * reviews + new_cards).tolist()
        self._new_on_offer = new_cards.tolist()
        self._open_days = seconds.nonzero()[0].tolist()  # No card has been turned away on these.
        self.introduced = 0
        self.last_full_day = 0
        # A close call is a day on which a few more due cards would have changed what was studied.
        # The start counts as one, because nothing is known about the days yet.
        self.last_close_call = 0

    def spend(self, queue: Queue, days: range) -> tuple[list[int], list[int]]:
        """Fills these days, and any earlier day that has room for a card that was due by then.

        Returns the day of each card that is taken from the queue's front, and of each new card.
        """
        due, seconds_before, _ahead_of_new = queue
        open_days = self._open_days
        review_days: list[int] = []
        first_days: list[int] = []
        day = 0
        while True:
            done = len(review_days)
            next_wanted = min(due[done], days.start) if done < len(due) else days.start
            place = bisect_left(open_days, max(day, next_wanted))
            if place == len(open_days) or (day := open_days[place]) >= days.stop:
                return review_days, first_days

            waiting = bisect_right(due, day, done) - done
            count = int(min(waiting, self._reviews_left[day]))
            if day >= days.start:
                first_days += [day] * self._start_new_cards(day, queue, done, count)
            if (seconds := self._seconds_left[day]) < inf:
                end = bisect_right(seconds_before, seconds_before[done] + seconds, done + 1) - 1
                count = min(count, end - done)
                self._seconds_left[day] -= seconds_before[done + count] - seconds_before[done]
            self._reviews_left[day] -= count
            review_days += [day] * count
            if count < waiting:
                del open_days[place]
                self._judge_full_day(day, waiting, wait=day - due[done + count])
            elif seconds < inf or self._reviews_left[day] < self._spare_reviews[day]:
                self.last_close_call = max(self.last_close_call, day)
            day += 1

    def _judge_full_day(self, day: int, waiting: int, *, wait: float) -> None:
        """Of the cards that were `waiting`, the first to be turned away is `wait` days overdue."""
        world = self._world
        limit = self._review_limit[day]
        has_new_cards = self.introduced < world.cards.new_cards
        may_block_new = has_new_cards and not world.limits.new_ignore_review_limit
        decides_on_new = may_block_new and _ROOMY * limit < waiting < _FAR_OVER * limit
        self.last_full_day = max(self.last_full_day, day)
        if wait < _LONG_WAIT or decides_on_new:
            self.last_close_call = max(self.last_close_call, day)

    def _start_new_cards(self, day: int, queue: Queue, done: int, reviews: int) -> int:
        """Returns how many new cards fit beside the next `reviews` cards, and charges for them."""
        count = min(self._new_on_offer[day], self._world.cards.new_cards - self.introduced)
        if not count:
            return 0
        if not self._world.limits.new_ignore_review_limit:
            count = min(count, self._reviews_left[day] - reviews)
        first = int(min(reviews, queue.ahead_of_new))
        reserved = queue.seconds_before[done + first] - queue.seconds_before[done]
        count = int(min(count, max(self._seconds_left[day] - reserved, 0) / self._new_card_cost))
        self._seconds_left[day] -= count * self._new_card_cost
        self.introduced += count
        return count
