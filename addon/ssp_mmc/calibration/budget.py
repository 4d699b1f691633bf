"""Fits the coming year's study into the user's daily budget of minutes."""

from dataclasses import replace

import numpy as np

from ..memory.arrays import Array
from ..schedulers.ssp_mmc import SspMmc
from ..simulation.cards import SimulatedCards
from ..simulation.totals import MONTHS
from .calibrated_policy import scheduler_at
from .model_comparison import ModelComparison, SimulatedTotals
from .price_search import FoundPrice, find_price
from .problem import Problem
from .vote import Choice


def price_for_budget(problem: Problem, comparison: ModelComparison, choice: Choice) -> FoundPrice:
    """Returns the price at which the busiest part of the year just uses up the daily budget."""
    budget = problem.settings.minutes_per_day or 0

    def surplus(prices: Array) -> Array:
        scheduler = replace(scheduler_at(problem, choice, float(np.median(prices))), price=prices)
        results = comparison.run(problem.learner, scheduler, copies=len(prices))
        return np.log(np.maximum(_busiest_minutes(results, comparison.days), 1e-9) / budget)

    return find_price(surplus, guess=choice.matched.price, prices=choice.matrix.prices)


def new_cards_that_fit(problem: Problem, cards: SimulatedCards, scheduler: SspMmc) -> int:
    """Returns how many new cards a day fit in the budget, at the scheduler's price."""

    def minutes(cards: SimulatedCards) -> float:
        if not cards.size:
            return 0.0
        comparison = ModelComparison(problem, cards)
        return float(
            _busiest_minutes(comparison.run(problem.learner, scheduler, copies=1), comparison.days)[
                0
            ]
        )

    spare = (problem.settings.minutes_per_day or 0) - minutes(replace(cards, new_cards=0))
    return max(int(spare / minutes(SimulatedCards.of_new(problem.days, per_day=1))), 0)


def _busiest_minutes(results: SimulatedTotals, days: int) -> Array:
    """Returns, for each simulated copy, the minutes a day in the busiest sixth of the year."""
    sixths = results.monthly_seconds.mean(axis=0).reshape(-1, 6, MONTHS // 6).sum(axis=2)
    return sixths.max(axis=1) / 60 / (days / 6)
