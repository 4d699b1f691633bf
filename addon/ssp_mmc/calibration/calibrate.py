"""Calibrates a learner's policies: one for their present learning steps, one for fewer steps."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import NamedTuple

from ..json_object import Json, with_tuples
from ..memory.answer_times import AnswerTimes
from ..memory.grade_check import GradeDoubt
from ..memory.learner import Learner
from ..memory.models import model_from_json
from ..progress import part_of_work, report_progress
from ..settings import Settings
from ..simulation.cards import SimulatedCards
from ..simulation.world import DailyLimits
from .calibrated_policy import CalibratedPolicy
from .daily_life import DailyLife
from .forecast import Forecast
from .forecaster import Forecaster
from .price_search import FoundPrice
from .problem import Baseline, Problem
from .vote import Choice, Vote, hold_vote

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
) -> Policies:
    """Holds the vote, then sets each policy's price and forecasts its first year on `cards`.

    The vote looks years ahead, so it may have `voting_cards` of its own.
    """
    needs_check = problem.goal.is_priced and cards.studied >= FEW_CARDS
    # Anki leaves forgotten cards unlearned if the user presses Hard, so its time is no yardstick.
    needs_check &= not problem.settings.hard_is_lapse
    with part_of_work(0, 0.6):
        vote = hold_vote(problem, voting_cards or cards)
    life = DailyLife(problem, cards)
    forecasters: list[Forecaster] = []
    for own, choice in _variants(problem, vote):
        report_progress(0.7 + 0.15 * len(forecasters))
        totals = None
        if needs_check:
            # Intervals that lose by themselves must not pass on the strength of fewer steps.
            if forecasters and forecasters[0].choice.keeps_ankis_intervals:
                choice = replace(choice, keeps_ankis_intervals=True)
            # Like the vote, the check ignores the settings that apply only after it.
            choice, totals = life.without_priorities().checked(own, choice)
        forecasters.append(Forecaster(own, choice, life, cards, totals))
    return Calibration(forecasters, times).policies(problem.settings)


class Calibration(NamedTuple):
    """Gives the policies of one vote at any position of the slider, and for any budget."""

    forecasters: list[Forecaster]  # The first is for the present steps, and the second for fewer.
    times: AnswerTimes

    @staticmethod
    def of(
        problem: Problem, cards: SimulatedCards, times: AnswerTimes, vote: Vote
    ) -> "Calibration":
        """Reuses an earlier vote. Only settings that apply after a vote may have changed."""
        life = DailyLife(problem, cards)
        variants = _variants(problem, vote)
        return Calibration(
            [Forecaster(own, choice, life, cards) for own, choice in variants], times
        )

    def for_steps(self, *, fewer: bool) -> Forecaster:
        return self.forecasters[-1 if fewer else 0]

    def policies(self, settings: Settings) -> Policies:
        present, *others = (
            replace(forecaster.policy(settings), times=self.times)
            for forecaster in self.forecasters
        )
        if not others:
            return Policies(present, None)
        (fewer,) = others
        saved_by_steps = (fewer.forecast.saved - present.forecast.saved).tolist()
        forecast = replace(fewer.forecast, saved_by_steps=saved_by_steps)
        return Policies(present, replace(fewer, forecast=forecast))


def _variants(problem: Problem, vote: Vote) -> Iterator[tuple[Problem, Choice]]:
    yield problem, vote.with_present_steps
    if (fewer := problem.with_fewer_steps()) and vote.with_fewer_steps:
        yield fewer, vote.with_fewer_steps
