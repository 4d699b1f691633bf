"""Minutes against knowledge, as a scheduler's one dial is turned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..schedulers.scheduler import Scheduler
from ..simulation.outcome import Score, simulate
from ..simulation.world import World

REPEATS = 4


class Saving(NamedTuple):
    share: float
    error: float  # the standard error of the simulation

    @property
    def is_win(self) -> bool:
        return self.share > 2 * self.error


@dataclass(frozen=True)
class TradeOff:
    world: World
    scheduler_at: Callable[[float], Scheduler]
    dial: Array  # positive settings

    @cached_property
    def points(self) -> Array:
        """Rows of dial, knowledge and minutes, without settings that another beats on both."""
        scores = [simulate(self.world, self.scheduler_at(value)).score for value in self.dial]
        rows = np.array(
            [(v, s.knowledge, s.minutes) for v, s in zip(self.dial, scores, strict=True)]
        )
        rows = rows[np.argsort(rows[:, 1])]
        return rows[rows[:, 2] <= np.minimum.accumulate(rows[::-1, 2])[::-1]]

    def saving(self, ours: list[Score]) -> Saving | None:
        """For our `repeated_scores`, at their knowledge; None if the dial cannot match it."""
        dial, knowledge, minutes = self.points.T
        wanted = np.mean([score.knowledge for score in ours])
        if not (knowledge[0] <= wanted <= knowledge[-1] and minutes[0] > 0):
            return None
        matched = self.scheduler_at(float(np.exp(np.interp(wanted, knowledge, np.log(dial)))))
        shares = []
        for mine, theirs in zip(ours, repeated_scores(self.world, matched), strict=True):
            # What is left of the mismatch is closed along the curve.
            there, here = np.interp([mine.knowledge, theirs.knowledge], knowledge, np.log(minutes))
            shares.append(1 - mine.minutes / (theirs.minutes * np.exp(there - here)))
        return Saving(float(np.mean(shares)), float(np.std(shares, ddof=1) / np.sqrt(len(shares))))


def repeated_scores(world: World, scheduler: Scheduler) -> list[Score]:
    return [simulate(replace(world, seed=world.seed + n), scheduler).score for n in range(REPEATS)]
