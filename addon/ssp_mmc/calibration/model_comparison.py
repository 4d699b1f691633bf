"""Simulates schedulers under each model that votes, and scores them against the present one."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..schedulers.scheduler import Scheduler
from ..simulation.cards import SimulatedCards
from ..simulation.outcome import simulate
from ..simulation.totals import YEAR, simulate_copies
from ..simulation.world import World
from .problem import Problem

SAMPLE = 2500  # cards in each copy of the world
_LEAST_SAMPLE = 100
_MOST_REVIEWS = 60_000  # in each copy
_TRIAL_DAYS = 100
_STRETCHES = (0.55, 1.0, 1.0, 1.8)  # of the present intervals, to learn what knowledge costs
_AS_NOW = slice(1, 3)


class SimulatedTotals(NamedTuple):
    """Each array has the models on its first axis, and the copies on its second."""

    seconds: Array  # then the first year and the whole run
    forgotten_days: Array
    seen_days: Array
    monthly_seconds: Array
    passes: Array
    reviews: Array

    def of_copies(self, copies: slice) -> "SimulatedTotals":
        """Their mean, as one copy."""
        return SimulatedTotals(*(part[:, copies].mean(axis=1, keepdims=True) for part in self))


class ModelComparison:
    def __init__(self, problem: Problem, cards: SimulatedCards) -> None:
        self._problem = problem
        world = problem.world(cards)
        self._world = world.sampled(_sample_size(problem, world))
        self.days = min(YEAR, problem.days)  # of the first year

    def run(
        self, learner: Learner, scheduler: Scheduler, *, copies: int, only_first: bool = False
    ) -> SimulatedTotals:
        """With `only_first`, the critics are not asked."""
        # Every run meets the same cards, so that their luck cancels out of a comparison.
        world = replace(self._world, learner=learner)
        voters = self._problem.voters[: 1 if only_first else None]
        totals = [simulate_copies(world.under(model), scheduler, copies) for model in voters]
        return SimulatedTotals(
            *(np.array([getattr(t, name) for t in totals]) for name in SimulatedTotals._fields)
        )

    @cached_property
    def _present(self) -> SimulatedTotals:
        scheduler = self._problem.present_scheduler(_STRETCHES)
        return self.run(self._problem.present_learner, scheduler, copies=len(_STRETCHES))

    @cached_property
    def now(self) -> SimulatedTotals:
        return self._present.of_copies(_AS_NOW)

    @property
    def usual_price(self) -> float:
        """A forgotten card-day is worth about what the study per such day costs."""
        return float(max(self.now.seconds[0, 0, 1], 1e-9) / self.now.forgotten_days[0, 0, 1])

    def more_forgotten(self, results: SimulatedTotals) -> Array:
        """For each copy, the log of the ratio to today: in the first year or later, if worse."""
        ours, today = (
            np.maximum(np.diff(part.forgotten_days[: len(results.seconds)], prepend=0), 1e-9)
            for part in (results, self.now)
        )
        return cautiously(np.log(ours / today), worst=np.max)[
            :, : 1 + (self._world.days > YEAR)
        ].max(axis=1)

    def saved(self, results: SimulatedTotals) -> Array:
        """By model and copy, the share of time saved over the whole run at equal knowledge."""
        return 1 - results.seconds[..., 1] / self._present_seconds(
            results.forgotten_days[..., 1], period=1
        )

    def saved_at_first(self, results: SimulatedTotals) -> Array:
        """The same in the first year, once the price is such that no more is forgotten."""
        forgotten = self.now.forgotten_days[..., 0] * np.exp(self.more_forgotten(results))
        return 1 - results.seconds[..., 0] / self._present_seconds(forgotten, period=0)

    def _present_seconds(self, forgotten: Array, period: int) -> Array:
        """What the present scheduler takes once it is retuned to forget so much."""
        needed = []
        present = self._present
        for wanted, lost, seconds in zip(
            forgotten, present.forgotten_days, present.seconds, strict=True
        ):
            x = np.log(lost[:, period])
            y = np.log(np.maximum(seconds[:, period], 1e-9))
            # A maximum interval can leave the present scheduler no room to move.
            degree = (
                2
                if np.ptp(x) > 0.2 and min(x[1:3].mean() - x[0], x[3] - x[1:3].mean()) > 0.05
                else 0
            )
            curve = np.polyfit(x - x.mean(), y, degree) if degree else [y[_AS_NOW].mean()]
            at = np.clip(np.log(wanted), x.min() - 0.1, x.max() + 0.1)
            needed.append(np.exp(np.polyval(curve, at - x.mean())))
        return np.array(needed)


def _sample_size(problem: Problem, world: World) -> int:
    """Smaller where cards come back every few days, going by a short trial."""
    trial = replace(world, days=min(_TRIAL_DAYS, world.days)).sampled(_LEAST_SAMPLE)
    outcome = simulate(trial, problem.present_scheduler())
    # Late in the trial, most new cards have left their first intervals behind.
    seen = trial.cards.size * trial.cards.scale
    rate = outcome.daily_reviews[-trial.days // 2 :].mean() / max(seen, 1e-9)
    return int(np.clip(_MOST_REVIEWS / max(rate * world.days / 2, 1), _LEAST_SAMPLE, SAMPLE))


def cautiously(by_model: Array, worst: Callable[..., Array]) -> Array:
    """Halfway between the models' mean and the worst of them."""
    return (by_model.mean(axis=0) + worst(by_model, axis=0)) / 2
