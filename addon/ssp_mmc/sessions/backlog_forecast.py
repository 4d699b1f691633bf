"""Forecasts when catch-up sessions will have cleared a backlog, by simulating them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..cards.measurement import simulated_cards
from ..memory.model import MemoryModel
from ..schedulers.urgency import Urgency
from ..simulation.agenda import Agenda, Today
from ..simulation.cards import SimulatedCards
from ..simulation.totals import simulate_copies
from ..simulation.urgent_first import UrgentFirst
from ..simulation.world import YEAR, DailyLimits
from .catch_up import UsualStudy
from .session import Material

SMALL_BACKLOG = 20  # Up to this many overdue cards never count as a backlog by themselves.
_SAMPLE = 1000
_MULTIPLES = (1, 1.2, 1.5, 2, 3, 5)  # These multiples of the usual minutes are simulated.
_MINUTES_STEP = 5  # Advice is rounded up to a multiple of this.
_SOON_ENOUGH = 180  # More minutes are advised only if they clear the backlog within this many days.


class Clearing(NamedTuple):
    minutes: float  # The user spends this long on due cards on each day of study.
    days: int  # The backlog is then gone after the study of this day, which counts from today.


@dataclass(frozen=True, kw_only=True)
class BacklogForecast:
    usual_minutes: float
    # This is None if the usual minutes do not clear the backlog within a year. The two fields
    # after it then say what would, if anything does.
    days: int | None
    with_more_minutes: Clearing | None = None
    days_without_new_cards: int | None = None


@dataclass
class _CatchingUp(UrgentFirst):
    """Notes the day on which the backlog is gone."""

    scale: float  # Each simulated card stands for this many real ones.
    # For each copy, this is the day whose study cleared its backlog, or None so far.
    clear_days: list[int | None]

    def agenda(self, today: Today) -> Agenda:
        copies = len(self.clear_days)
        overdue = np.bincount(np.flatnonzero(today.due < today.day) % copies, minlength=copies)
        for copy, count in enumerate(overdue * self.scale):
            if today.day and count <= SMALL_BACKLOG and self.clear_days[copy] is None:
                self.clear_days[copy] = today.day - 1
        if self.clear_days[0] is not None:
            return Agenda(np.zeros(0, int))  # The usual minutes were enough, so we can stop.
        return super().agenda(today)


def forecast_backlog(
    parts: Sequence[Material], usual: UsualStudy, *, minutes_spent_today: float
) -> BacklogForecast:
    """Simulates a year of sessions. All cards follow the policy of the first part's preset."""
    policy = parts[0].intervals.policy
    learner = policy.learner
    models = (learner.model, *policy.scheduler.models)
    cards = SimulatedCards.joined([_studied_cards(part, models) for part in parts])
    unseen = sum(int((part.is_included & part.group.cards.is_new).sum()) for part in parts)

    def days_to_clear(*, new_per_day: float, multiples: tuple[float, ...]) -> list[int | None]:
        new_on_a_study_day = new_per_day / usual.is_study_day.mean()
        minutes = usual.review_minutes + new_on_a_study_day * learner.new_card_cost / 60
        limits = DailyLimits(
            minutes_by_day=tuple(minutes * usual.is_study_day),
            spent_today=minutes_spent_today,
            new_first=True,
            multiple=tuple(1 + (one - 1) * usual.review_minutes / minutes for one in multiples),
        )
        own = replace(cards, new_cards=unseen, new_per_day=new_per_day)
        world = replace(policy.problem.coming_year(own), learner=learner, days=YEAR, limits=limits)
        world = world.sampled(_SAMPLE)
        scheduler = _CatchingUp(
            policy.scheduler,
            Urgency(learner),
            range(YEAR),
            world.cards.scale,
            [None] * len(multiples),
        )
        simulate_copies(world, scheduler, len(multiples))
        return scheduler.clear_days

    new_per_day = usual.new_per_day if unseen else 0.0
    days, *with_more = days_to_clear(new_per_day=new_per_day, multiples=_MULTIPLES)
    if days is not None:
        return BacklogForecast(usual_minutes=usual.review_minutes, days=days)
    clearings = (
        Clearing(_MINUTES_STEP * np.ceil(multiple * usual.review_minutes / _MINUTES_STEP), own)
        for multiple, own in zip(_MULTIPLES[1:], with_more, strict=True)
        if own is not None and own <= _SOON_ENOUGH
    )
    without_new = days_to_clear(new_per_day=0, multiples=(1,))[0] if new_per_day else None
    return BacklogForecast(
        usual_minutes=usual.review_minutes,
        days=None,
        with_more_minutes=next(clearings, None),
        days_without_new_cards=without_new,
    )


def _studied_cards(part: Material, models: Sequence[MemoryModel]) -> SimulatedCards:
    """Returns the cards in study. They all count as part of a backlog, so their due dates hold."""
    own = part.intervals
    cards = simulated_cards(part.group, models, own.policy.times).with_priority(own.priority)
    cards = replace(cards, is_in_backlog=np.ones(cards.studied, bool))
    return cards.at(part.is_included & part.group.is_studied)
