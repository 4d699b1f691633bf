"""Sets the study since switching on beside the study before it, and beside the forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from ..cards.clock import Clock
from ..cards.preset import Preset
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array
from ..memory.model import MemoryModel
from ..memory.revlog import Revlog
from ..settings import FirstForecast
from ..simulation.world import MONTHS, YEAR
from .effect import Effect
from .self_check import Check
from .study_record import Period

_KNOWLEDGE_POINTS = 12  # Knowledge is estimated on this many days in each period.


class Expected(NamedTuple):
    """The daily averages that were forecast for the time that has passed since switching on."""

    minutes: float
    minutes_as_before: float
    reviews: float
    passes: float
    new_cards: float

    @staticmethod
    def of(forecasts: Sequence[FirstForecast], days: int) -> "Expected":
        month = np.minimum(np.arange(max(days, 1)) * MONTHS // YEAR, MONTHS - 1)
        total = np.zeros(len(Expected._fields))
        for own in forecasts:
            minutes = np.take(own.minutes, month).mean()
            as_before = np.take(own.minutes_as_before, month).mean()
            reviews = own.reviews * minutes / max(np.mean(own.minutes), 1e-9)
            passes = reviews * own.pass_rate
            if own.monthly_reviews:
                reviews = np.take(own.monthly_reviews, month).mean()
                passes = np.multiply(own.monthly_reviews, own.monthly_pass_rates)[month].mean()
            total += minutes, as_before, reviews, passes, own.new_per_day
        return Expected(*total.tolist())


class Knowledge(NamedTuple):
    """The estimated knowledge at the start of each of `days`, which count from today."""

    days: Array
    known: Array  # This is the sum of the cards' chances of recall.
    studied: Array

    @property
    def share(self) -> Array:
        return self.known / np.maximum(self.studied, 1)


@dataclass(frozen=True, kw_only=True)
class StudyResults:
    first_day: date
    before: Period
    since: Period
    expected: Expected | None = None


class PresetResults(NamedTuple):
    preset: Preset
    results: StudyResults
    checks: list[Check]
    effect: Effect | None  # This is None until the preset has been studied for a day.


class ResultsSummary(NamedTuple):
    overall: StudyResults
    knowledge: Knowledge
    presets: list[PresetResults]  # Only presets that are switched on are listed.

    @property
    def effect(self) -> Effect | None:
        effects = [own.effect for own in self.presets if own.effect]
        return Effect.together(effects) if effects else None


def study_results(logs: Sequence[Revlog], clock: Clock, first_day: date) -> StudyResults:
    """Measures the days since `first_day`, and as many days before it as the log allows.

    The earlier period is never longer than the later one. Today is left out, as it is not over.
    """
    days = (clock.date - first_day).days
    now_ms = 1000 * clock.cutoff
    oldest = clock.day_of(np.array([min(log.time_ms.min(initial=now_ms) for log in logs)]))[0]
    days_before = int(np.clip(-oldest - days, 0, days))
    before, since = (
        Period.together([Period.of(log, clock, first=first, days=length) for log in logs])
        for first, length in ((-days - days_before, days_before), (-days, days))
    )
    return StudyResults(first_day=first_day, before=before, since=since)


def estimate_knowledge(
    groups: Sequence[tuple[PresetCards, MemoryModel]], results: StudyResults
) -> Knowledge:
    switch = -results.since.days
    edges = np.append(
        np.linspace(switch - results.before.days, switch, _KNOWLEDGE_POINTS),
        np.linspace(switch, 0, _KNOWLEDGE_POINTS),
    )
    days = np.unique(np.rint(edges).astype(int))
    known, studied = np.zeros((2, len(days)))
    for group, model in groups:
        histories = group.histories
        after = group.trace(model)
        is_last = np.roll(histories.is_first, -1)
        next_age = np.where(is_last, -1, np.roll(histories.age, -1))
        is_counted = group.is_studied[histories.card]
        for place, age in enumerate((-days).tolist()):
            rows = np.flatnonzero(is_counted & (histories.age > age) & (next_age <= age))
            known[place] += model.recall(after.at(rows), histories.age[rows] - age).sum()
            studied[place] += len(rows)
    return Knowledge(days, known, studied)
