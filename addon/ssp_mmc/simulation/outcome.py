"""What happened in a simulation. Each figure is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.model import AGAIN, MemoryModel


class Spans(NamedTuple):
    """The stretches of a card's life from one answer to the next, or to the end of the run."""

    card: Array
    start: Array  # negative for an answer before the run
    end: Array
    stability: Array


class Reviews(NamedTuple):
    card: Array
    day: Array
    grade: Array
    seconds: Array
    expected_seconds: Array


class Score(NamedTuple):
    knowledge: float  # the mean number of cards recalled
    forgotten: float  # the mean number of cards seen but not recalled
    minutes: float  # a day
    pass_rate: float


@dataclass(frozen=True)
class Outcome:
    model: MemoryModel
    days: int
    scale: float
    size: int
    spans: Spans
    reviews: Reviews
    firsts: Reviews  # the new cards' first days

    @cached_property
    def score(self) -> Score:
        _card, start, end, stability = self.spans
        per_day = self.scale / self.days
        before = start < 0
        known = self.model.recalled_days(end - start, stability).sum()
        known -= self.model.recalled_days(-start[before], stability[before]).sum()
        seen = (end - np.maximum(start, 0)).sum()
        minutes = (self.reviews.seconds.sum() + self.firsts.seconds.sum()) / 60
        pass_rate = float((self.reviews.grade > AGAIN).mean()) if self.reviews.day.size else 1.0
        knowledge, forgotten, minutes = (
            float(total * per_day) for total in (known, seen - known, minutes)
        )
        return Score(knowledge, forgotten, minutes, pass_rate)

    @cached_property
    def _answers(self) -> Reviews:
        return Reviews(*map(np.concatenate, zip(self.reviews, self.firsts, strict=True)))

    @property
    def daily_minutes(self) -> Array:
        return self._by_day(self._answers.day, self._answers.seconds) / 60

    @property
    def sustained_minutes(self) -> float:
        """Minutes a day in the busiest sixth of the run."""
        return float(max(map(np.mean, np.array_split(self.daily_minutes, min(6, self.days)))))

    @property
    def daily_expected_minutes(self) -> Array:
        return self._by_day(self._answers.day, self._answers.expected_seconds) / 60

    @property
    def daily_reviews(self) -> Array:
        return self._by_day(self.reviews.day)

    @property
    def daily_pass_rate(self) -> Array:
        """NaN on a day without reviews."""
        with np.errstate(invalid="ignore"):
            return self._by_day(self.reviews.day, self.reviews.grade > AGAIN) / self.daily_reviews

    def daily_mastered(self, target: float) -> Array:
        mastered = self.spans.stability >= target
        gained = np.maximum(self.spans.start[mastered], 0)
        lost = self.spans.end[mastered]
        return np.cumsum(self._by_day(gained) - self._by_day(lost))

    @cached_property
    def daily_knowledge(self) -> Array:
        """The sum of recall probabilities half a day after each day's study."""
        order = np.argsort(np.maximum(self.spans.start, 0).astype(np.uint16), kind="stable")
        card, start, _, stability = (column[order] for column in self.spans)
        # An answer on day 0 must replace the span that led up to it, whatever their order.
        kept = self.spans.end[order] > 0
        card = card[kept]
        start = start[kept]
        stability = stability[kept]
        bounds = np.searchsorted(np.maximum(start, 0), np.arange(self.days + 1)).tolist()
        seen = np.maximum.accumulate(np.append(0, card + 1))[bounds[1:]].tolist()
        last, held = np.zeros((2, self.size), np.float32)  # single precision is far quicker here
        total = np.zeros(self.days)
        for day, count in enumerate(seen):
            today = slice(bounds[day], bounds[day + 1])
            last[card[today]] = start[today]
            held[card[today]] = stability[today]
            total[day] = self.model.recall(day + 0.5 - last[:count], held[:count]).sum()
        return total * self.scale

    @property
    def final_recall(self) -> float:
        """On the morning after the last day; a card never seen counts as forgotten."""
        _, start, end, stability = self.spans
        last = end == self.days
        return float(self.model.recall(end[last] - start[last], stability[last]).sum() / self.size)

    def _by_day(self, day: Array, values: Array | None = None) -> Array:
        return np.bincount(day.astype(np.intp), values, self.days + 1)[: self.days] * self.scale
