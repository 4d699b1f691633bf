"""Simulates schedulers under each model that votes, and scores them against the present one.

One simulation can run several copies of the same cards side by side, each with its own price or its
own candidate policy.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.learner import Learner
from ..schedulers.scheduler import Scheduler
from ..simulation.outcome import simulate
from ..simulation.totals import FIRST_YEAR, WHOLE_RUN, simulate_copies
from ..simulation.world import YEAR, World
from .problem import Problem

SAMPLE = 2500  # Each copy simulates at most this many cards.
_LEAST_SAMPLE = 100
_MOST_REVIEWS = 60_000  # The sample shrinks so that each copy has about this many reviews at most.
_TRIAL_DAYS = 100
_COPIES_FOR_A_MEAN = 3
# The present intervals are simulated at each of these multiples, to learn how study time trades
# against knowledge.
_STRETCHES = (0.55, 1.0, 1.0, 1.8)
_UNSTRETCHED = slice(1, 3)  # These are the copies whose stretch is 1.


class SimulatedTotals(NamedTuple):
    """Each array has the models on its first axis, and the copies on its second."""

    # This field and the next two have a third axis, for the periods of `simulation/totals.py`.
    seconds: Array
    forgotten_days: Array
    seen_days: Array
    # This field and the next two have a third axis, for the months of the first year.
    monthly_seconds: Array
    monthly_passes: Array
    monthly_reviews: Array
    new_cards: Array
    backlog: Array

    @property
    def forgotten_share(self) -> Array:
        return self.forgotten_days / np.maximum(self.seen_days, 1e-9)

    def of_copies(self, copies: slice) -> "SimulatedTotals":
        """Returns the mean of these copies, as a single copy."""
        return SimulatedTotals(*(part[:, copies].mean(axis=1, keepdims=True) for part in self))

    def blended(self, weights: Array) -> "SimulatedTotals":
        """Returns new copies, each a weighted sum of these copies. `weights` has a row for each."""
        return SimulatedTotals(*(np.einsum("nc,mc...->mn...", weights, part) for part in self))


class ModelRuns:
    """Simulates a sample of one world under each model that votes."""

    def __init__(self, problem: Problem, world: World) -> None:
        self._problem = problem
        self._world = world.sampled(_sample_size(problem, world))
        self.days = min(YEAR, world.days)  # This is the length of the first year.

    def run(
        self, learner: Learner, scheduler: Scheduler, *, copies: int, only_first: bool = False
    ) -> SimulatedTotals:
        """Simulates the scheduler under every model, or with `only_first` under the planner."""
        # Every run uses the same cards, so that the luck of the sample cancels out of a comparison.
        world = replace(self._world, learner=learner)
        voters = self._problem.voters[: 1 if only_first else None]
        totals = [simulate_copies(world.under(model), scheduler, copies) for model in voters]
        return SimulatedTotals(
            *(np.array([getattr(t, name) for t in totals]) for name in SimulatedTotals._fields)
        )

    def mean(self, learner: Learner, scheduler: Scheduler) -> SimulatedTotals:
        """Returns the mean of a few copies that differ only by chance, as a single copy."""
        return self.run(learner, scheduler, copies=_COPIES_FOR_A_MEAN).of_copies(slice(None))


class ModelComparison(ModelRuns):
    """Scores schedulers against the present one, for a learner who studies every due card."""

    @cached_property
    def _present(self) -> SimulatedTotals:
        scheduler = self._problem.present_scheduler(_STRETCHES)
        return self.run(self._problem.measured, scheduler, copies=len(_STRETCHES))

    @cached_property
    def now(self) -> SimulatedTotals:
        """Returns the totals under the present scheduler, as a single copy."""
        return self._present.of_copies(_UNSTRETCHED)

    @property
    def usual_price(self) -> float:
        """Returns a first guess at the price: today's seconds of study per forgotten card-day."""
        seconds = max(self.now.seconds[0, 0, WHOLE_RUN], 1e-9)
        return float(seconds / self.now.forgotten_days[0, 0, WHOLE_RUN])

    def more_forgotten(self, results: SimulatedTotals) -> Array:
        """Returns, for each copy, the log of how many times more is forgotten than at present.

        The first year and the later years are judged apart, and the worse of the two counts.
        """
        models = len(results.seconds)
        ours, today = (
            np.maximum(np.diff(part.forgotten_days[:models, :, FIRST_YEAR:], prepend=0), 1e-9)
            for part in (results, self.now)
        )
        by_period = between_mean_and_worst(np.log(ours / today), worst=np.max)
        return by_period[:, : 1 + (self._world.days > YEAR)].max(axis=1)

    def saved(self, results: SimulatedTotals) -> Array:
        """Returns the share of time saved over the whole run at equal knowledge.

        The result has a row for each model and a column for each copy.
        """
        needed = self._present_seconds(results.forgotten_days[..., WHOLE_RUN], WHOLE_RUN)
        return 1 - results.seconds[..., WHOLE_RUN] / needed

    def saved_in_first_year(self, results: SimulatedTotals) -> Array:
        """Returns the same as `saved`, but for the first year.

        The saving is estimated for the price at which `more_forgotten` would be 0.
        """
        forgotten = self.now.forgotten_days[..., FIRST_YEAR] * np.exp(self.more_forgotten(results))
        return 1 - results.seconds[..., FIRST_YEAR] / self._present_seconds(forgotten, FIRST_YEAR)

    def _present_seconds(self, forgotten: Array, period: int) -> Array:
        """Returns the seconds that the present scheduler takes if retuned to forget this much."""
        needed = []
        present = self._present
        for wanted, lost, seconds in zip(
            forgotten, present.forgotten_days, present.seconds, strict=True
        ):
            x = np.log(lost[:, period])
            y = np.log(np.maximum(seconds[:, period], 1e-9))
            # A maximum interval can keep the stretches from changing how much is forgotten. There
            # is then no curve to fit, so the present time is used as it is.
            degree = (
                2
                if np.ptp(x) > 0.2 and min(x[1:3].mean() - x[0], x[3] - x[1:3].mean()) > 0.05
                else 0
            )
            curve = np.polyfit(x - x.mean(), y, degree) if degree else [y[_UNSTRETCHED].mean()]
            at = np.clip(np.log(wanted), x.min() - 0.1, x.max() + 0.1)
            needed.append(np.exp(np.polyval(curve, at - x.mean())))
        return np.array(needed)


def _sample_size(problem: Problem, world: World) -> int:
    affordable = _MOST_REVIEWS / reviews_of_a_card(problem, world)
    return int(np.clip(affordable, _LEAST_SAMPLE, SAMPLE))


def reviews_of_a_card(problem: Problem, world: World) -> float:
    """Estimates from a short trial how often a card is reviewed in this world, at least once."""
    trial = replace(problem.world(world.cards), days=min(_TRIAL_DAYS, world.days))
    trial = trial.sampled(_LEAST_SAMPLE)
    outcome = simulate(trial, problem.present_scheduler())
    # Only the second half counts, when most new cards are past their first short intervals.
    seen = trial.cards.size * trial.cards.scale
    rate = outcome.daily_reviews[-trial.days // 2 :].mean() / max(seen, 1e-9)
    return float(max(rate * world.days / 2, 1))


def between_mean_and_worst(by_model: Array, worst: Callable[..., Array]) -> Array:
    """Returns the value halfway between the models' mean and the worst model."""
    return (by_model.mean(axis=0) + worst(by_model, axis=0)) / 2
