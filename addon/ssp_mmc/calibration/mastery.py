"""Forecasts when the cards in study will reach the target stability, if the user keeps up."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..memory.learner import Learner
from ..schedulers.scheduler import Scheduler
from ..simulation.cards import SimulatedCards
from ..simulation.run import Reviews, Run, Spans
from ..simulation.study import study_to_the_end
from ..simulation.world import FIVE_YEARS, YEAR, DailyLimits
from .problem import Problem

_SAMPLE = 2500


class Mastery(NamedTuple):
    today: int  # This many cards are mastered already.
    in_a_year: int
    # Half of the other cards are mastered after this many days, or None if not within five years.
    half_after: int | None

    def part_way(self, end: "Mastery", part: float) -> "Mastery":
        def between(first: int, second: int) -> int:
            return round(first + part * (second - first))

        half_after = None
        if self.half_after is not None and end.half_after is not None:
            half_after = between(self.half_after, end.half_after)
        return Mastery(self.today, between(self.in_a_year, end.in_a_year), half_after)


class _LastSpans:
    """A mastered card is never shown again here, so its last span starts when it was mastered."""

    spans: Spans

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        pass

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        self.spans = spans


def forecast_mastery(
    problem: Problem, cards: SimulatedCards, learner: Learner, scheduler: Scheduler, copies: int = 1
) -> list[Mastery]:
    """Returns a forecast for each copy."""
    model = learner.model
    target = problem.settings.target_stability
    is_mastered = model.stability(cards.state(model)) >= target
    today = round(is_mastered.sum() * cards.scale)
    others = replace(cards, new_cards=0, new_per_day=0).at(~is_mastered).without_backlog()
    if not others.studied:
        return [Mastery(today, today, None)] * copies

    world = replace(
        problem.coming_year(others),
        learner=learner,
        days=FIVE_YEARS,
        limits=DailyLimits(),
        retire_at=target,
    ).sampled(_SAMPLE)
    last = _LastSpans()
    study_to_the_end(Run(world, scheduler, last, copies), repeat_stuck=True)
    days = np.where(model.stability(last.spans.state) >= target, last.spans.start, np.inf)

    by_copy = np.sort(days.reshape(-1, copies), axis=0).T
    return [
        Mastery(
            today=today,
            in_a_year=today + round((own < YEAR).sum() * world.cards.scale),
            half_after=int(median) if median < np.inf else None,
        )
        for own, median in zip(by_copy, by_copy[:, by_copy.shape[1] // 2], strict=True)
    ]
