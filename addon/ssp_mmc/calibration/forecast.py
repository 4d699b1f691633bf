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
from ..simulation.totals import MONTHS
from .model_comparison import SimulatedTotals

_CLEAR_CHANGE = 0.015  # A change in study time counts only if it exceeds this share.


class Verdict(Enum):
    SAVES = auto()
    KEEPS = auto()  # Anki's intervals stay, as the models do not agree that others save time.
    NO_BETTER = auto()  # Study time hardly changes in the first year.
    INVESTS = auto()  # The policy takes more time in the first year, and saves time later.
    UNMATCHED = auto()  # The retention floor or ceiling keeps the price from reaching its aim.
    TRADES = auto()  # The user asked for a different amount of knowledge than they have now.


class YearAhead(NamedTuple):
    """The coming year's study under one scheduler."""

    minutes_by_model: list[float]  # In minutes a day.
    # The remaining fields are means over the models.
    monthly_minutes: list[float]  # In minutes a day, for each month.
    knowledge: float  # This share of the studied cards could be recalled on an average day.
    pass_rate: float
    reviews: float  # In reviews a day.
    cards: float  # This many cards are in study on an average day.

    @property
    def minutes(self) -> float:
        return float(np.mean(self.minutes_by_model))

    @staticmethod
    def of(results: SimulatedTotals, days: int) -> "YearAhead":
        """Summarizes simulated totals, which must hold a single copy."""
        forgotten = results.forgotten_days[..., 0] / np.maximum(results.seen_days[..., 0], 1e-9)
        return YearAhead(
            minutes_by_model=(results.seconds[:, 0, 0] / 60 / days).tolist(),
            monthly_minutes=(
                results.monthly_seconds[:, 0].mean(axis=0) / 60 / days * MONTHS
            ).tolist(),
            knowledge=float(1 - forgotten.mean()),
            pass_rate=float(results.passes.sum() / results.reviews.sum())
            if results.reviews.any()
            else 1.0,
            reviews=float(results.reviews.mean() / days),
            cards=float(results.seen_days[..., 0].mean() / days),
        )

    @staticmethod
    def together(parts: Sequence["YearAhead"]) -> "YearAhead":
        reviews = np.array([part.reviews for part in parts]) + 1e-9
        cards = np.array([part.cards for part in parts]) + 1e-9
        return YearAhead(
            minutes_by_model=np.sum([part.minutes_by_model for part in parts], axis=0).tolist(),
            monthly_minutes=np.sum([part.monthly_minutes for part in parts], axis=0).tolist(),
            knowledge=float(np.average([part.knowledge for part in parts], weights=cards)),
            pass_rate=float(np.average([part.pass_rate for part in parts], weights=reviews)),
            reviews=float(reviews.sum()),
            cards=float(cards.sum()),
        )


@dataclass(frozen=True, kw_only=True)
class Forecast:
    days: int
    new_per_day: float
    now: YearAhead  # This assumes Anki's scheduler and the user's own learning steps.
    after: YearAhead
    # For each model, this is the part of `saved` that comes from having fewer learning steps.
    saved_by_steps: list[float] = field(default_factory=list)
    # This many new cards a day fit in the daily budget, if the user has set one.
    fitting_new_per_day: int | None = None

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
            new_per_day=round(self.new_per_day, 1),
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
        years: Json = {name: YearAhead(*stored[name]) for name in ("now", "after")}
        return Forecast(**stored | years)
