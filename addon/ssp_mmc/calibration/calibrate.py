"""Calibrates a learner's policies: one for their present learning steps, one for fewer steps."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import NamedTuple

from ..json_object import Json
from ..memory.answer_times import AnswerTimes
from ..memory.learner import Learner
from ..memory.models import model_from_json
from ..progress import part_of_work, report_progress
from ..settings import Settings
from ..simulation.cards import SimulatedCards
from ..simulation.totals import YEAR
from .budget import new_cards_that_fit, price_for_budget
from .calibrated_policy import CalibratedPolicy, scheduler_at, scheduler_in_use
from .forecast import Forecast, YearAhead
from .model_comparison import ModelComparison
from .price_search import FoundPrice
from .problem import Baseline, Problem
from .vote import Choice, Vote, hold_vote

_BALANCE_RANGE = 8.0  # Each end of the slider multiplies or divides the price by this factor.
_FORECAST_COPIES = 2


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
            "times": asdict(self.with_present_steps.times),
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
        )
        times = stored["times"]
        policies = [
            CalibratedPolicy(
                problem=own,
                choice=choice,
                chosen=FoundPrice(**chosen),
                forecast=Forecast.from_json(forecast),
                times=AnswerTimes(times["longest_seconds"], tuple(times["usual_log_seconds"])),
            )
            for (own, choice), (chosen, forecast) in zip(
                _variants(problem, Vote.from_json(stored["vote"])), stored["results"], strict=True
            )
        ]
        return Policies(policies[0], policies[1] if fewer else None)


def calibrate(
    problem: Problem,
    cards: SimulatedCards,
    *,
    times: AnswerTimes = AnswerTimes(),
    voting_cards: SimulatedCards | None = None,
    vote: Vote | None = None,
) -> Policies:
    """Holds the vote, then sets each policy's price and forecasts its first year on `cards`.

    If `cards` are too few for a reliable vote, pass `voting_cards` to vote on instead. Pass an
    earlier `vote` on the same inputs to skip the voting, which is most of the work.
    """
    with part_of_work(0, 0.9):
        vote = vote or hold_vote(problem, voting_cards or cards)
    first_year = replace(problem, days=min(problem.days, YEAR))
    comparison = ModelComparison(first_year, cards)
    now = YearAhead.of(comparison.now, comparison.days)
    policies: list[CalibratedPolicy] = []
    for own, choice in _variants(problem, vote):
        report_progress(0.9)
        chosen = _chosen_price(own, comparison, choice)
        scheduler = scheduler_in_use(own, choice, chosen.price)
        after = now
        if own.has_fewer_steps or not scheduler.is_ankis:
            results = comparison.run(own.learner, scheduler, copies=_FORECAST_COPIES)
            after = YearAhead.of(results.of_copies(slice(None)), comparison.days)
        new_per_day = cards.new_per_day * cards.scale
        forecast = Forecast(days=comparison.days, new_per_day=new_per_day, now=now, after=after)
        if policies:
            forecast = replace(
                forecast, saved_by_steps=(forecast.saved - policies[0].forecast.saved).tolist()
            )
        if problem.settings.minutes_per_day:
            as_today = scheduler_at(own, choice, choice.matched.price)
            fitting = new_cards_that_fit(replace(own, days=comparison.days), cards, as_today)
            forecast = replace(forecast, fitting_new_per_day=fitting)
        policies.append(
            CalibratedPolicy(
                problem=own, choice=choice, chosen=chosen, forecast=forecast, times=times
            )
        )
    return Policies(policies[0], policies[1] if len(policies) > 1 else None)


def _variants(problem: Problem, vote: Vote) -> Iterator[tuple[Problem, Choice]]:
    yield problem, vote.with_present_steps
    if (fewer := problem.with_fewer_steps()) and vote.with_fewer_steps:
        yield fewer, vote.with_fewer_steps


def _chosen_price(problem: Problem, comparison: ModelComparison, choice: Choice) -> FoundPrice:
    """Returns the price after applying the user's daily budget or slider."""
    matched = choice.matched
    if not problem.goal.is_priced:
        return matched
    if problem.settings.minutes_per_day:
        return price_for_budget(problem, comparison, choice)
    return replace(matched, price=matched.price * _BALANCE_RANGE**problem.settings.balance)
