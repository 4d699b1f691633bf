"""How long cards in study wait for a day with room, when a policy wants them sooner."""

import numpy as np

from ..memory.arrays import Array
from .cards import SimulatedCards

EXTRA_TIME = 0.15  # of a usual day's study: the most that a reschedule adds to a day


def after_waiting(wanted: Array, cards: SimulatedCards, *, seconds: Array, copies: int) -> Array:
    """The day of each one's first review. `seconds` is what that review takes."""
    due = wanted.copy()
    present = np.maximum(cards.present_due, 0)
    is_sooner = wanted < present
    due[is_sooner] = present[is_sooner]
    room = max(EXTRA_TIME * cards.usual_seconds / cards.scale, 1e-9)
    for copy in range(copies):
        queue = np.flatnonzero(is_sooner & cards.may_advance)
        queue = queue[queue % copies == copy]
        queue = queue[np.argsort(wanted[queue], kind="stable")]
        # Those whose present date comes first leave the queue, which shortens it for the rest.
        for _ in range(3):
            busy = np.cumsum(seconds[queue]) / room
            served = np.ceil(busy + np.maximum.accumulate(wanted[queue] - np.append(0, busy[:-1])))
            due[queue] = np.minimum(served, present[queue])
            queue = queue[(served + wanted[queue]) / 2 < present[queue]]
    return due
