"""Fits the coming year's study into the user's daily budget of minutes.

A user who sets a budget is taken to study that long every day, whatever their log shows.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..memory.arrays import Array
from ..simulation.cards import SimulatedCards
from ..simulation.world import MONTHS, DailyLimits
from .calibrated_policy import scheduler_at
from .forecast import YearAhead
from .model_comparison import ModelRuns
from .price_curve import PriceCurve
from .price_search import FoundPrice, find_price
from .problem import Problem
from .vote import Choice

_LAST_MONTHS = 2
_LEAST_MINUTES = 1e-9


class Budget:
    """Tells how many minutes a day some cards need at each price, and the other way round."""

    def __init__(self, problem: Problem, choice: Choice, cards: SimulatedCards) -> None:
        self._problem = problem
        self.choice = choice
        self._cards = cards.without_backlog()
        self._unlimited = self._runs(self._cards, DailyLimits())
        price = choice.matched.price
        self._needed = PriceCurve(price, self._simulate_minutes, _part_way_by_ratio)
        self._years = PriceCurve(price, self._simulate_years, YearAhead.part_way)

    def minutes_at(self, price: float) -> float:
        return self._needed.at(price)

    def year_at(self, price: float) -> YearAhead:
        """Returns the coming year at this price, with no day longer than the price needs."""
        return self._years.at(price)

    def year_within(self, minutes: float, price: float) -> YearAhead:
        """Does the same as `year_at`, for minutes that no price matches."""
        runs = self._runs(self._cards, DailyLimits(minutes=minutes, new_first=True))
        scheduler = scheduler_at(self._problem, self.choice, price)
        return YearAhead.of(runs.mean(self._problem.learner, scheduler), runs.days)

    @cached_property
    def minutes_without_new_cards(self) -> float:
        """Returns what the cards already in study need, at today's level of knowledge."""
        return self._minutes_as_today(replace(self._cards, new_cards=0))

    @cached_property
    def minutes_for_a_new_card_a_day(self) -> float:
        return self._minutes_as_today(SimulatedCards.of_new(self._unlimited.days, per_day=1))

    def _simulate_minutes(self, prices: Array) -> list[float]:
        return np.maximum(self._minutes(self._unlimited, prices), _LEAST_MINUTES).tolist()

    def _simulate_years(self, prices: Array) -> list[YearAhead]:
        # Each copy gets the minutes that its price needs, as a multiple of one minute.
        minutes = tuple(map(self.minutes_at, prices))
        runs = self._runs(self._cards, DailyLimits(minutes=1, multiple=minutes, new_first=True))
        scheduler = scheduler_at(self._problem, self.choice, prices)
        results = runs.run(self._problem.learner, scheduler, copies=len(prices))
        return YearAhead.of_each_copy(results, runs.days)

    def _minutes_as_today(self, cards: SimulatedCards) -> float:
        if not cards.size:
            return 0.0
        prices = np.array([self.choice.matched.price])
        return float(self._minutes(self._runs(cards, DailyLimits()), prices)[0])

    def _minutes(self, runs: ModelRuns, prices: Array) -> Array:
        """Returns the mean over the year, or over its last months if the work is growing.

        A busy start does not count by itself, because a backlog can be spread over the year.
        """
        scheduler = scheduler_at(self._problem, self.choice, prices)
        results = runs.run(self._problem.learner, scheduler, copies=len(prices))
        monthly = results.monthly_seconds.mean(axis=0) / 60 / (runs.days / MONTHS)
        return np.maximum(monthly.mean(axis=1), monthly[:, -_LAST_MONTHS:].mean(axis=1))

    def _runs(self, cards: SimulatedCards, limits: DailyLimits) -> ModelRuns:
        return ModelRuns(self._problem, replace(self._problem.coming_year(cards), limits=limits))


def _part_way_by_ratio(start: float, end: float, part: float) -> float:
    return start * (end / start) ** part


def common_price(budgets: Sequence[Budget], minutes: float) -> FoundPrice:
    """Returns the one price at which these sets of cards together take so many minutes a day.

    At a common price, another minute buys as much knowledge in one set as in any other.
    """

    def surplus(prices: Array) -> Array:
        needed = [sum(budget.minutes_at(price) for budget in budgets) for price in prices]
        return np.log(np.divide(needed, minutes))

    choice = budgets[0].choice
    # A search stops once it is near. The prices are simulated by then, so a second one is cheap.
    rough = find_price(surplus, guess=choice.matched.price, prices=choice.matrix.prices)
    return find_price(surplus, guess=rough.price, prices=choice.matrix.prices)


def new_cards_that_fit(
    budgets: Sequence[Budget], minutes: float, *, paces: Sequence[float]
) -> list[int]:
    """Returns how many new cards a day fit in each set, at today's level of knowledge.

    The new cards are shared among the sets in proportion to `paces`.
    """
    spare = max(minutes - sum(budget.minutes_without_new_cards for budget in budgets), 0)
    minutes_at_those_paces = sum(
        pace * budget.minutes_for_a_new_card_a_day
        for budget, pace in zip(budgets, paces, strict=True)
        if pace
    )
    return [int(pace * spare / minutes_at_those_paces) if pace else 0 for pace in paces]
