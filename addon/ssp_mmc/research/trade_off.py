"""Traces how study time trades against knowledge as one setting of a scheduler is varied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..schedulers.scheduler import Scheduler
from ..simulation.outcome import Score, simulated_score
from ..simulation.world import World

REPEATS = 4


class Saving(NamedTuple):
    share: float
    error: float  # This is the standard error of the simulation.

    @property
    def is_win(self) -> bool:
        return self.share > 2 * self.error


@dataclass(frozen=True)
class TradeOff:
    world: World
    scheduler_at: Callable[[float], Scheduler]
    dial: Array  # These are the values of the setting to try. They must be positive.

    @cached_property
    def points(self) -> Array:
        """Returns rows of dial value, knowledge and minutes, sorted by knowledge.

        A value is left out if another one gives more knowledge in fewer minutes.
        """
        scores = [simulated_score(self.world, self.scheduler_at(value)) for value in self.dial]
        rows = np.array(
            [(v, s.knowledge, s.minutes) for v, s in zip(self.dial, scores, strict=True)]
        )
        rows = rows[np.argsort(rows[:, 1])]
        return rows[rows[:, 2] <= np.minimum.accumulate(rows[::-1, 2])[::-1]]

    def saving(self, ours: list[Score]) -> Saving | None:
        """Returns the time that we save against this scheduler, tuned to the same knowledge.

        `ours` comes from `repeated_scores`. The result is None if no dial value matches its
        knowledge.
        """
        dial, knowledge, minutes = self.points.T
        known = [score.knowledge for score in ours]
        wanted = np.mean(known)
        # A short maximum interval can shrink the curve to a point, which chance would always miss.
        slack = 3 * np.std(known, ddof=1)
        if not (knowledge[0] - slack <= wanted <= knowledge[-1] + slack and minutes[0] > 0):
            return None
        matched = self.scheduler_at(float(np.exp(np.interp(wanted, knowledge, np.log(dial)))))
        shares = []
        for mine, theirs in zip(ours, repeated_scores(self.world, matched), strict=True):
            # The knowledge never matches exactly, so the rival's minutes are corrected along the
            # curve.
            there, here = np.interp([mine.knowledge, theirs.knowledge], knowledge, np.log(minutes))
            shares.append(1 - mine.minutes / (theirs.minutes * np.exp(there - here)))
        return Saving(float(np.mean(shares)), float(np.std(shares, ddof=1) / np.sqrt(len(shares))))


def repeated_scores(world: World, scheduler: Scheduler) -> list[Score]:
    return [simulated_score(replace(world, seed=world.seed + n), scheduler) for n in range(REPEATS)]
