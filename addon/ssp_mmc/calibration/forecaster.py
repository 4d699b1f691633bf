"""Applies the user's slider or daily budget to a vote's choice, and forecasts the coming year."""

from dataclasses import replace
from functools import cached_property

from ..memory.arrays import Array
from ..settings import Settings
from ..simulation.cards import SimulatedCards
from .budget import Budget, common_price, new_cards_that_fit
from .calibrated_policy import CalibratedPolicy, scheduler_at, scheduler_in_use
from .daily_life import DailyLife
from .forecast import Forecast, YearAhead
from .mastery import Mastery, forecast_mastery
from .model_comparison import SimulatedTotals
from .price_curve import DOUBLINGS, PriceCurve
from .price_search import FoundPrice
from .problem import Problem
from .vote import Choice

_BALANCE_RANGE = 2.0**DOUBLINGS  # Each end of the slider multiplies or divides the price by this.


class Forecaster:
    """Forecasts for one set of learning steps.

    It keeps what it has simulated, so another position of the slider, or another budget, takes next
    to no time.
    """

    def __init__(
        self,
        problem: Problem,
        choice: Choice,
        life: DailyLife,
        cards: SimulatedCards,
        checked: SimulatedTotals | None = None,
    ) -> None:
        """`checked` holds the totals of the choice as it stands, if they have been simulated."""
        self._problem = replace(problem, settings=problem.settings.without_slider_or_budget())
        self.choice = choice
        self._life = life
        self._cards = cards
        self._checked = checked
        price = choice.matched.price
        self._usual_scheduler = scheduler_in_use(self._problem, choice, price)
        self._years = PriceCurve(price, self._simulate_years, YearAhead.part_way)
        self._masteries = PriceCurve(price, self._simulate_masteries, Mastery.part_way)

    @cached_property
    def budget(self) -> Budget:
        return Budget(self._problem, self.choice, self._cards)

    def policy(self, settings: Settings) -> CalibratedPolicy:
        """The settings may differ from the problem's in the slider and the budget."""
        problem = replace(self._problem, settings=settings)
        chosen = self.choice.matched
        has_price = problem.goal.is_priced and not problem.waits_for_meaning_of_hard
        is_moved = has_price and (settings.has_budget or settings.balance)
        if not is_moved:
            forecast = replace(self._unchanged, after=self._usual_year)
        elif settings.has_budget:
            chosen, forecast = self._within_budget(settings)
        else:
            chosen = replace(chosen, price=chosen.price * _BALANCE_RANGE**settings.balance)
            forecast = replace(self._unchanged, after=self._years.at(chosen.price))
        if self._cards.studied:
            mastery = self._masteries.at(chosen.price) if is_moved else self._usual_mastery
            forecast = replace(forecast, mastery_now=self._life.mastery_now, mastery_after=mastery)
        return CalibratedPolicy(
            problem=problem, choice=self.choice, chosen=chosen, forecast=forecast
        )

    def _within_budget(self, settings: Settings) -> tuple[FoundPrice, Forecast]:
        budget = self.budget
        fitting = None
        if minutes := settings.minutes_per_day:
            chosen = common_price([budget], minutes)
            (fitting,) = new_cards_that_fit([budget], minutes, paces=[1])
        else:
            assert settings.shared_budget
            chosen = FoundPrice(settings.shared_budget.price, reached=True)
            minutes = budget.minutes_at(chosen.price)
        price = chosen.price
        after = budget.year_at(price) if chosen.reached else budget.year_within(minutes, price)
        return chosen, replace(
            self._unchanged, after=after, budget_minutes=minutes, fitting_new_per_day=fitting
        )

    @cached_property
    def _unchanged(self) -> Forecast:
        cards = self._cards
        now = YearAhead.of(self._life.now, self._life.days)
        return Forecast(
            days=self._life.days,
            new_per_day=cards.new_per_day * cards.scale,
            assumes_keeping_up=self._problem.daily_limits.are_absent,
            has_backlog=bool(cards.is_in_backlog.any()),
            has_history=bool(cards.studied),
            now=now,
            after=now,
        )

    @property
    def _usually_changes_nothing(self) -> bool:
        return self._usual_scheduler.is_ankis and not self._problem.has_fewer_steps

    @cached_property
    def _usual_year(self) -> YearAhead:
        """Returns the coming year with the slider in the middle, and with no budget."""
        if self._usually_changes_nothing:
            return self._unchanged.now
        settings = self._problem.settings
        scheduler = self._usual_scheduler
        is_as_checked = settings.policy_inputs() == settings.vote_inputs() and (
            scheduler.is_ankis == self.choice.keeps_ankis_intervals
        )
        totals = self._checked if is_as_checked else None
        totals = totals or self._life.mean(self._problem.learner, scheduler)
        return YearAhead.of(totals, self._life.days)

    @cached_property
    def _usual_mastery(self) -> Mastery:
        if self._usually_changes_nothing:
            return self._life.mastery_now
        problem = self._problem
        (mastery,) = forecast_mastery(problem, self._cards, problem.learner, self._usual_scheduler)
        return mastery

    def _simulate_years(self, prices: Array) -> list[YearAhead]:
        scheduler = scheduler_at(self._problem, self.choice, prices)
        results = self._life.run(self._problem.learner, scheduler, copies=len(prices))
        return YearAhead.of_each_copy(results, self._life.days)

    def _simulate_masteries(self, prices: Array) -> list[Mastery]:
        problem = self._problem
        scheduler = scheduler_at(problem, self.choice, prices)
        return forecast_mastery(problem, self._cards, problem.learner, scheduler, len(prices))
