"""Calibrates a learner's policies: one for their present learning steps, one for fewer steps."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np

from ..json_object import Json, with_tuples
from ..memory.answer_times import AnswerTimes
from ..memory.grade_check import GradeDoubt
from ..memory.learner import Learner
from ..memory.models import model_from_json
from ..progress import part_of_work, report_progress
from ..schedulers.scheduler import Scheduler
from ..settings import Settings
from ..simulation.cards import SimulatedCards
from ..simulation.world import DailyLimits
from .budget import Budget, common_price, new_cards_that_fit
from .calibrated_policy import CalibratedPolicy, scheduler_in_use
from .daily_life import DailyLife
from .forecast import Forecast, YearAhead
from .mastery import forecast_mastery
from .model_comparison import SimulatedTotals
from .price_search import FoundPrice
from .problem import Baseline, Problem
from .vote import Choice, Vote, hold_vote

_BALANCE_RANGE = 8.0  # Each end of the slider multiplies or divides the price by this factor.
FEW_CARDS = 100  # With fewer cards in study than this, a simulation of them cannot decide a vote.


class Policies(NamedTuple):
    with_present_steps: CalibratedPolicy
    with_fewer_steps: CalibratedPolicy | None

    @property
    def vote(self) -> Vote:
        fewer = self.with_fewer_steps
        return Vote(self.with_present_steps.choice, fewer.choice if fewer else None)

    @property
    def recommended(self) -> CalibratedPolicy:
        """Returns the policy with fewer steps if it did better in the vote, else the other."""
        fewer = self.with_fewer_steps
        if fewer and fewer.choice.merit > self.with_present_steps.choice.merit:
            return fewer
        return self.with_present_steps

    @property
    def favours_fewer_steps(self) -> bool:
        return self.recommended is self.with_fewer_steps

    def for_steps(self, *, fewer: bool) -> CalibratedPolicy:
        return self.with_fewer_steps if fewer and self.with_fewer_steps else self.with_present_steps

    def to_json(self) -> Json:
        problem = self.with_present_steps.problem
        fewer = problem.measured_with_fewer_steps
        return {
            "learner": problem.measured.to_json(),
            "with_fewer_steps": fewer and fewer.to_json(),
            "critics": [model.to_json() for model in problem.other_models],
            "days": problem.days,
            "grade_doubt": problem.grade_doubt,
            "daily_limits": asdict(problem.daily_limits),
            "times": self.with_present_steps.times.to_json(),
            "vote": self.vote.to_json(),
            "results": [[asdict(p.chosen), asdict(p.forecast)] for p in self if p],
        }

    @staticmethod
    def from_json(stored: Json, settings: Settings, baseline: Baseline) -> "Policies":
        fewer = stored["with_fewer_steps"]
        problem = Problem(
            Learner.from_json(stored["learner"]),
            settings,
            baseline,
            other_models=tuple(map(model_from_json, stored["critics"])),
            measured_with_fewer_steps=fewer and Learner.from_json(fewer),
            days=stored["days"],
            grade_doubt=stored["grade_doubt"] and GradeDoubt(stored["grade_doubt"]),
            daily_limits=DailyLimits(**with_tuples(stored["daily_limits"])),
        )
        policies = [
            CalibratedPolicy(
                problem=own,
                choice=choice,
                chosen=FoundPrice(**chosen),
                forecast=Forecast.from_json(forecast),
                times=AnswerTimes.from_json(stored["times"]),
            )
            for (own, choice), (chosen, forecast) in zip(
                _variants(problem, Vote.from_json(stored["vote"])), stored["results"], strict=True
            )
        ]
        return Policies(policies[0], policies[1] if len(policies) > 1 else None)


def calibrate(
    problem: Problem,
    cards: SimulatedCards,
    *,
    times: AnswerTimes = AnswerTimes(),
    voting_cards: SimulatedCards | None = None,
    vote: Vote | None = None,
) -> Policies:
    """Holds the vote, then sets each policy's price and forecasts its first year on `cards`.

    The vote looks years ahead, so it may have `voting_cards` of its own. Pass an earlier `vote` on
    the same inputs to skip the voting, which is most of the work.
    """
    needs_check = not vote and problem.goal.is_priced and cards.studied >= FEW_CARDS
    # Anki leaves forgotten cards unlearned if the user presses Hard, so its time is no yardstick.
    needs_check &= not problem.settings.hard_is_lapse
    with part_of_work(0, 0.6):
        vote = vote or hold_vote(problem, voting_cards or cards)
    life = DailyLife(problem, cards)
    policies: list[CalibratedPolicy] = []
    for own, choice in _variants(problem, vote):
        report_progress(0.7 + 0.15 * len(policies))
        totals = None
        if needs_check:
            # Intervals that lose by themselves must not pass on the strength of fewer steps.
            if policies and policies[0].choice.keeps_ankis_intervals:
                choice = replace(choice, keeps_ankis_intervals=True)
            # Like the vote, the check ignores the settings that apply only after it.
            choice, totals = life.without_priorities().checked(own, choice)
        chosen, forecast = _price_and_forecast(own, choice, life, cards, checked=totals)
        if cards.studied:
            forecast = _with_mastery(
                forecast, own, cards, scheduler_in_use(own, choice, chosen.price)
            )
        if policies:
            saved_by_steps = (forecast.saved - policies[0].forecast.saved).tolist()
            forecast = replace(forecast, saved_by_steps=saved_by_steps)
        policies.append(
            CalibratedPolicy(
                problem=own, choice=choice, chosen=chosen, forecast=forecast, times=times
            )
        )
    return Policies(policies[0], policies[1] if len(policies) > 1 else None)


def _with_mastery(
    forecast: Forecast, problem: Problem, cards: SimulatedCards, scheduler: Scheduler
) -> Forecast:
    now = after = forecast_mastery(problem, cards, problem.measured, problem.present_scheduler())
    if problem.has_fewer_steps or not scheduler.is_ankis:
        after = forecast_mastery(problem, cards, problem.learner, scheduler)
    return replace(forecast, mastery_now=now, mastery_after=after)


def _variants(problem: Problem, vote: Vote) -> Iterator[tuple[Problem, Choice]]:
    yield problem, vote.with_present_steps
    if (fewer := problem.with_fewer_steps()) and vote.with_fewer_steps:
        yield fewer, vote.with_fewer_steps


def _price_and_forecast(
    problem: Problem,
    choice: Choice,
    life: DailyLife,
    cards: SimulatedCards,
    *,
    checked: SimulatedTotals | None,
) -> tuple[FoundPrice, Forecast]:
    """Applies the user's slider or daily budget, and forecasts the coming year.

    `checked` holds the totals of the choice as it stands, if they have been simulated already.
    """
    settings = problem.settings
    now = YearAhead.of(life.now, life.days)
    forecast = Forecast(
        days=life.days,
        new_per_day=cards.new_per_day * cards.scale,
        assumes_keeping_up=problem.daily_limits.are_absent,
        has_backlog=bool(cards.is_in_backlog.any()),
        has_history=bool(cards.studied),
        now=now,
        after=now,
    )
    chosen = choice.matched
    if problem.waits_for_meaning_of_hard:
        return chosen, forecast
    if problem.goal.is_priced:
        if settings.has_budget:
            return _within_budget(problem, choice, cards, forecast)
        chosen = replace(chosen, price=chosen.price * _BALANCE_RANGE**settings.balance)
    scheduler = scheduler_in_use(problem, choice, chosen.price)
    if scheduler.is_ankis and not problem.has_fewer_steps:
        return chosen, forecast
    is_as_checked = settings.policy_inputs() == settings.vote_inputs() and (
        scheduler.is_ankis == choice.keeps_ankis_intervals
    )
    totals = checked if checked and is_as_checked else life.mean(problem.learner, scheduler)
    return chosen, replace(forecast, after=YearAhead.of(totals, life.days))


def _within_budget(
    problem: Problem, choice: Choice, cards: SimulatedCards, forecast: Forecast
) -> tuple[FoundPrice, Forecast]:
    budget = Budget(problem, choice, cards)
    if minutes := problem.settings.minutes_per_day:
        chosen = common_price([budget], minutes)
        (fitting,) = new_cards_that_fit([budget], minutes, paces=[1])
        forecast = replace(forecast, fitting_new_per_day=fitting)
    else:
        assert problem.settings.shared_budget
        chosen = FoundPrice(problem.settings.shared_budget.price, reached=True)
        minutes = float(budget.minutes_at(np.array([chosen.price]))[0])
    after = YearAhead.of(budget.year_within(minutes, chosen.price), forecast.days)
    return chosen, replace(forecast, after=after, budget_minutes=minutes)
