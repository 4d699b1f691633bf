"""Holds the estimate of what the add-on has caused, against Anki on the same days."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from math import hypot
from typing import NamedTuple

import numpy as np

from ..json_object import Json, with_tuples
from ..memory.arrays import Array


class Estimate(NamedTuple):
    value: float = 0.0
    # The memory models put the value this far below and above.
    below: float = 0.0
    above: float = 0.0
    by_chance: float = 0.0  # The user's own luck may have moved it this far, to either side.

    @staticmethod
    def of(by_model: Array, *, by_chance: float) -> "Estimate":
        mean = float(by_model.mean())
        return Estimate(mean, mean - float(by_model.min()), float(by_model.max()) - mean, by_chance)

    @staticmethod
    def together(parts: Sequence["Estimate"]) -> "Estimate":
        value, below, above, _by_chance = np.reshape(parts, (-1, 4)).sum(axis=0).tolist()
        return Estimate(value, below, above, hypot(*(part.by_chance for part in parts)))

    @property
    def low(self) -> float:
        return self.value - hypot(self.below, self.by_chance)

    @property
    def high(self) -> float:
        return self.value + hypot(self.above, self.by_chance)

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


class Verdict(StrEnum):
    """The values are part of the command line's JSON."""

    TOO_EARLY = "too_early"  # There is no estimate, or its range includes zero.
    NO_CHANGE = "no_change"
    LESS_TIME = "less_time"
    MORE_TIME = "more_time"
    MORE_KNOWN = "more_known"
    LESS_KNOWN = "less_known"


class Shares(NamedTuple):
    share: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Effect:
    days: int
    minutes: float  # The user really studied this long, in all.
    limited_minutes: float  # This much of it was on days when they ran out of time.
    # These count the reviews that were overdue and those that were not, each with its passes.
    overdue: tuple[int, int]
    on_time: tuple[int, int]
    has_changed_anything: bool = False
    minutes_saved: Estimate = Estimate()
    more_known: Estimate = Estimate()  # The user could recall this many more cards today.
    fewer_passes: float = 0.0  # So many more reviews would have been passed at Anki's pass rate.

    @staticmethod
    def together(parts: Sequence["Effect"]) -> "Effect":
        overdue, on_time = np.sum([(own.overdue, own.on_time) for own in parts], axis=0).tolist()
        return Effect(
            days=max(own.days for own in parts),
            minutes=sum(own.minutes for own in parts),
            limited_minutes=sum(own.limited_minutes for own in parts),
            overdue=tuple(overdue),
            on_time=tuple(on_time),
            has_changed_anything=any(own.has_changed_anything for own in parts),
            minutes_saved=Estimate.together([own.minutes_saved for own in parts]),
            more_known=Estimate.together([own.more_known for own in parts]),
            fewer_passes=sum(own.fewer_passes for own in parts),
        )

    def to_json(self) -> Json:
        return asdict(self)

    @staticmethod
    def from_json(stored: Json) -> "Effect":
        estimates = {name: Estimate(*stored[name]) for name in ("minutes_saved", "more_known")}
        parts: Json = with_tuples(stored) | estimates
        return Effect(**parts)

    @property
    def is_time_the_limit(self) -> bool:
        return self.limited_minutes > self.minutes / 2

    @property
    def time_saved(self) -> Shares:
        """Returns the saving as a share of the time that Anki would have taken."""
        saved = self.minutes_saved
        ends = (saved.value, saved.low, saved.high)
        return Shares(*(own / max(self.minutes + own, self.minutes / 10, 1e-9) for own in ends))

    @property
    def verdict(self) -> Verdict:
        if not self.has_changed_anything:
            return Verdict.NO_CHANGE
        time = self.minutes_saved, Verdict.LESS_TIME, Verdict.MORE_TIME
        known = self.more_known, Verdict.MORE_KNOWN, Verdict.LESS_KNOWN
        for estimate, gain, loss in (known, time) if self.is_time_the_limit else (time, known):
            if estimate.is_clear:
                return gain if estimate.value > 0 else loss
        return Verdict.TOO_EARLY
