"""Estimates how long cards must wait for a day with room when a policy wants them sooner."""

import numpy as np

from ..memory.arrays import Array
from .cards import SimulatedCards

EXTRA_TIME = 0.15  # A reschedule adds at most this share of the usual study time to any day.


def after_waiting(wanted: Array, cards: SimulatedCards, *, seconds: Array, copies: int) -> Array:
    """Returns the day of each card's first review, once it has waited for room.

    `wanted` is the day that the policy asks for, and `seconds` is how long that review takes.
    """
    wanted = np.maximum(wanted, 0)
    present = cards.due
    is_sooner = (wanted < present) & ~cards.is_in_backlog
    is_later = (wanted > np.maximum(present, 0)) & ~cards.is_in_backlog
    due = np.where(is_later, wanted, present).astype(float)
    room = max(EXTRA_TIME * cards.usual_seconds / cards.scale, 1e-9)
    for copy in range(copies):
        queue = np.flatnonzero(is_sooner)
        queue = queue[queue % copies == copy]
        queue = queue[np.argsort(wanted[queue], kind="stable")]
        # A card leaves the queue if its present due date comes in the first half of its wait. That
        # shortens the wait of the other cards, so the estimate is repeated.
        for _ in range(3):
            busy = np.cumsum(seconds[queue]) / room
            earlier = busy - seconds[queue] / room
            served = np.ceil(busy + np.maximum.accumulate(wanted[queue] - earlier))
            due[queue] = np.minimum(served, present[queue])
            queue = queue[(served + wanted[queue]) / 2 < present[queue]]
    return due
