"""Describes what changes for the user in the coming year, under each model that votes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..json_object import Json
from ..memory.arrays import Array
from ..settings import FirstForecast
from ..simulation.totals import FIRST_MONTHS, FIRST_YEAR
from ..simulation.world import MONTHS
from .mastery import Mastery
from .model_comparison import SimulatedTotals

# A change in study time or in forgetting counts only if it exceeds this share.
_CLEAR_CHANGE = 0.015
_CLEARLY_SHORTER = 0.9  # A backlog counts as shorter below this share of its size under Anki.


class Verdict(Enum):
    SAVES = auto()
    KNOWS_MORE = auto()  # Time is the user's limit, so they forget less in the same time.
    SHORTER_BACKLOG = auto()  # Time is the user's limit, and fewer cards are left overdue.
    KEEPS = auto()  # Anki's intervals stay, as the models do not agree that others save time.
    WAITS = auto()  # Anki's intervals stay until the user says what they mean by Hard.
    NO_BETTER = auto()  # Study time hardly changes in the first year.
    INVESTS = auto()  # The policy takes more time in the first year, and saves time later.
    UNMATCHED = auto()  # The retention floor or ceiling keeps the price from reaching its aim.
    TRADES = auto()  # The user asked for a different amount of knowledge than they have now.


class YearAhead(NamedTuple):
    """The coming year's study under one scheduler."""

    minutes_by_model: list[float]  # In minutes a day.
    # The remaining fields are means over the models.
    monthly_minutes: list[float]  # This field and the next two hold each month's daily mean.
    monthly_reviews: list[float]
    monthly_passes: list[float]
    knowledge: float  # This share of the studied cards could be recalled on an average day.
    cards: float  # This many cards are in study on an average day.
    new_per_day: float  # This is lower than the user's pace if a daily limit blocks new cards.
    backlog: float  # This many cards are overdue at the end of the year.

    @property
    def minutes(self) -> float:
        return float(np.mean(self.minutes_by_model))

    @property
    def reviews(self) -> float:
        return float(np.mean(self.monthly_reviews))

    @property
    def pass_rate(self) -> float:
        return self._pass_rate(slice(None))

    @property
    def first_minutes(self) -> float:
        """Returns the minutes a day in the first two months."""
        return float(np.mean(self.monthly_minutes[:FIRST_MONTHS]))

    @property
    def first_pass_rate(self) -> float:
        return self._pass_rate(slice(FIRST_MONTHS))

    @property
    def monthly_pass_rates(self) -> list[float]:
        return [self._pass_rate(slice(month, month + 1)) for month in range(MONTHS)]

    def _pass_rate(self, months: slice) -> float:
        reviews = sum(self.monthly_reviews[months])
        return sum(self.monthly_passes[months]) / reviews if reviews > 0 else 1.0

    def part_way(self, end: "YearAhead", part: float) -> "YearAhead":
        return self.changed_like(self, end, part)

    def changed_like(self, before: "YearAhead", after: "YearAhead", part: float = 1) -> "YearAhead":
        """Returns this year, changed by `part` of the difference between two other years."""
        return YearAhead(
            *(
                np.maximum(own + part * (np.array(new) - np.array(old)), 0).tolist()
                for own, old, new in zip(self, before, after, strict=True)
            )
        )

    @staticmethod
    def of_each_copy(results: SimulatedTotals, days: int) -> list["YearAhead"]:
        copies = range(results.seconds.shape[1])
        return [YearAhead.of(results.of_copies(slice(copy, copy + 1)), days) for copy in copies]

    @staticmethod
    def of(results: SimulatedTotals, days: int) -> "YearAhead":
        """Summarizes simulated totals, which must hold a single copy."""

        def daily(monthly: Array) -> list[float]:
            return (np.maximum(monthly[:, 0].mean(axis=0), 0) * MONTHS / days).tolist()

        return YearAhead(
            minutes_by_model=(results.seconds[:, 0, FIRST_YEAR] / 60 / days).tolist(),
            monthly_minutes=daily(results.monthly_seconds / 60),
            monthly_reviews=daily(results.monthly_reviews),
            monthly_passes=daily(results.monthly_passes),
            knowledge=float(1 - results.forgotten_share[..., FIRST_YEAR].mean()),
            cards=float(results.seen_days[..., FIRST_YEAR].mean() / days),
            new_per_day=float(results.new_cards.mean() / days),
            backlog=float(max(results.backlog.mean(), 0)),
        )

    @staticmethod
    def together(parts: Sequence["YearAhead"]) -> "YearAhead":
        sums = YearAhead(*(np.sum(field, axis=0).tolist() for field in zip(*parts, strict=True)))
        known = sum(part.knowledge * part.cards for part in parts)
        return sums._replace(knowledge=known / sums.cards if sums.cards else 1.0)


@dataclass(frozen=True, kw_only=True)
class Forecast:
    days: int
    new_per_day: float  # This is the pace that the user keeps if no limit is in the way.
    # If this is false, the user's own days, minutes and limits were simulated.
    assumes_keeping_up: bool
    has_backlog: bool  # Some of the cards are in a deck that has a backlog today.
    now: YearAhead  # This assumes Anki's scheduler and the user's own learning steps.
    after: YearAhead
    # For each model, this is the part of `saved` that comes from having fewer learning steps.
    saved_by_steps: list[float] = field(default_factory=list)
    # If the user has set a daily budget, this many of its minutes go to these cards.
    budget_minutes: float | None = None
    # This many new cards a day fit in the daily budget, if the user has set one.
    fitting_new_per_day: int | None = None
    has_history: bool = True  # If this is false, typical new cards were simulated.
    # These are for Anki and for us. They are None without a history, and for several presets.
    mastery_now: Mastery | None = None
    mastery_after: Mastery | None = None

    @property
    def saved(self) -> Array:
        """Returns the share of study time that is saved, under each model."""
        return 1 - np.divide(
            self.after.minutes_by_model, np.maximum(self.now.minutes_by_model, 1e-9)
        )

    @property
    def saves(self) -> bool:
        return bool(self.saved.mean() > _CLEAR_CHANGE)

    @property
    def costs_time(self) -> bool:
        return bool(self.saved.mean() < -_CLEAR_CHANGE)

    @property
    def less_forgotten(self) -> float:
        """Returns the share by which forgetting falls."""
        return 1 - (1 - self.after.knowledge) / max(1 - self.now.knowledge, 1e-9)

    @property
    def gain(self) -> Verdict:
        """Returns what the user gains, if they asked for the same knowledge in less time."""
        if self.saves:
            return Verdict.SAVES
        if self.costs_time:
            return Verdict.INVESTS
        if self.is_time_the_limit and self.less_forgotten > _CLEAR_CHANGE:
            return Verdict.KNOWS_MORE
        if self.is_time_the_limit and self.after.backlog < _CLEARLY_SHORTER * self.now.backlog:
            return Verdict.SHORTER_BACKLOG
        return Verdict.NO_BETTER

    @property
    def is_a_gain(self) -> bool:
        return self.gain in (Verdict.SAVES, Verdict.KNOWS_MORE, Verdict.SHORTER_BACKLOG)

    @property
    def is_behind(self) -> bool:
        return self.has_backlog or self.is_time_the_limit

    @property
    def is_time_the_limit(self) -> bool:
        """Returns whether, under Anki, more than a day's cards would be overdue in a year."""
        return self.now.backlog > max(self.now.reviews, 1)

    def declined(self) -> "Forecast":
        """Returns the forecast for a user who leaves the add-on off, so that nothing changes."""
        return replace(self, after=self.now, saved_by_steps=[])

    def as_first(self, today: date) -> FirstForecast:
        """Returns the forecast to store at switching on. It is rounded, as every sync sends it."""
        return FirstForecast(
            made_on=today.isoformat(),
            minutes_as_before=tuple(np.round(self.now.monthly_minutes, 2).tolist()),
            minutes=tuple(np.round(self.after.monthly_minutes, 2).tolist()),
            reviews=round(self.after.reviews, 1),
            pass_rate=round(self.after.pass_rate, 3),
            new_per_day=round(self.after.new_per_day, 1),
            monthly_reviews=tuple(np.round(self.after.monthly_reviews, 1).tolist()),
            monthly_pass_rates=tuple(np.round(self.after.monthly_pass_rates, 3).tolist()),
        )

    @staticmethod
    def together(parts: Sequence["Forecast"]) -> "Forecast":
        """Combines the forecasts of several presets."""
        now = YearAhead.together([part.now for part in parts])
        by_steps = [
            np.multiply(p.saved_by_steps, p.now.minutes_by_model) for p in parts if p.saved_by_steps
        ]
        return Forecast(
            days=parts[0].days,
            new_per_day=sum(part.new_per_day for part in parts),
            assumes_keeping_up=all(part.assumes_keeping_up for part in parts),
            has_history=any(part.has_history for part in parts),
            has_backlog=any(part.has_backlog for part in parts),
            now=now,
            after=YearAhead.together([part.after for part in parts]),
            saved_by_steps=(
                np.sum(by_steps, axis=0) / np.maximum(now.minutes_by_model, 1e-9)
            ).tolist()
            if by_steps
            else [],
        )

    @staticmethod
    def from_json(stored: Json) -> "Forecast":
        parts: Json = {name: YearAhead(*stored[name]) for name in ("now", "after")}
        for name in ("mastery_now", "mastery_after"):
            parts[name] = stored[name] and Mastery(*stored[name])
        return Forecast(**stored | parts)
