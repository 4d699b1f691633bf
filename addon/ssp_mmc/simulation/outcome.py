"""What happened in a simulation. Each figure is worked out when it is first asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.model import AGAIN, MemoryModel, State


class Spans(NamedTuple):
    """The stretches of a card's life from one answer to the next, or to the end of the run."""

    card: Array
    start: Array  # negative for an answer before the run
    end: Array
    state: State

    @staticmethod
    def joined(parts: Iterable["Spans"]) -> "Spans":
        card, start, end, state = zip(*parts, strict=True)
        columns = np.concatenate(card), np.concatenate(start), np.concatenate(end)
        return Spans(*columns, State.joined(state))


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


@dataclass(frozen=True, kw_only=True)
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
        _card, start, end, state = self.spans
        per_day = self.scale / self.days
        before = start < 0
        known = self.model.recalled_days(state, end - start).sum()
        known -= self.model.recalled_days(state.at(before), -start[before]).sum()
        seen = (end - np.maximum(start, 0)).sum()
        minutes = (self.reviews.seconds.sum() + self.firsts.seconds.sum()) / 60
        pass_rate = float((self.reviews.grade > AGAIN).mean()) if self.reviews.day.size else 1.0
        return Score(
            knowledge=float(known * per_day),
            forgotten=float((seen - known) * per_day),
            minutes=float(minutes * per_day),
            pass_rate=pass_rate,
        )

    @cached_property
    def answers(self) -> Reviews:
        return Reviews(*map(np.concatenate, zip(self.reviews, self.firsts, strict=True)))

    @property
    def daily_minutes(self) -> Array:
        return self._by_day(self.answers.day, self.answers.seconds) / 60

    @property
    def sustained_minutes(self) -> float:
        """Minutes a day in the busiest sixth of the run."""
        return float(max(map(np.mean, np.array_split(self.daily_minutes, min(6, self.days)))))

    @property
    def daily_expected_minutes(self) -> Array:
        return self._by_day(self.answers.day, self.answers.expected_seconds) / 60

    @property
    def daily_reviews(self) -> Array:
        return self._by_day(self.reviews.day)

    def daily_mastered(self, target: float) -> Array:
        mastered = self.model.stability(self.spans.state) >= target
        gained = np.maximum(self.spans.start[mastered], 0)
        lost = self.spans.end[mastered]
        return np.cumsum(self._by_day(gained) - self._by_day(lost))

    @cached_property
    def daily_knowledge(self) -> Array:
        """The sum of recall probabilities half a day after each day's study."""
        order = np.argsort(np.maximum(self.spans.start, 0).astype(np.uint16), kind="stable")
        # An answer on day 0 must replace the span that led up to it, whatever their order.
        order = order[self.spans.end[order] > 0]
        card = self.spans.card[order]
        start = self.spans.start[order]
        state = self.spans.state.at(order)
        bounds = np.searchsorted(np.maximum(start, 0), np.arange(self.days + 1)).tolist()
        seen = np.maximum.accumulate(np.append(0, card + 1))[bounds[1:]].tolist()
        # Single precision is far quicker here.
        last, *variables = np.zeros((1 + len(state), self.size), np.float32)
        held = State(*variables)
        total = np.zeros(self.days)
        for day, count in enumerate(seen):
            today = slice(bounds[day], bounds[day + 1])
            last[card[today]] = start[today]
            held.put(card[today], state.at(today))
            total[day] = self.model.recall(held.at(slice(count)), day + 0.5 - last[:count]).sum()
        return total * self.scale

    @property
    def final_recall(self) -> float:
        """On the morning after the last day; a card never seen counts as forgotten."""
        _, start, end, state = self.spans
        last = end == self.days
        return float(self.model.recall(state.at(last), end[last] - start[last]).sum() / self.size)

    def _by_day(self, day: Array, values: Array | None = None) -> Array:
        return np.bincount(day.astype(np.intp), values, self.days + 1)[: self.days] * self.scale
