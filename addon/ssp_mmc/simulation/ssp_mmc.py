"""The one look-up behind the reviewer, rescheduling, `load_policy` and every simulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..memory.answer_times import Evidence, TimeSpread
from ..memory.arrays import Array, Numbers, clamp
from ..memory.model import AGAIN, EASY, GOOD, MAX_INTERVAL, MemoryModel
from ..policy.matrix import PolicyMatrix
from .limits import IntervalLimits, in_order
from .scheduler import Answers, Cards, Scheduler, States, states_at


class Answered(NamedTuple):
    """Cards just after an answer."""

    grade: Array
    states: States
    if_good: Callable[[Array], States]  # for these rows, had the answer been Good
    evidence: Evidence  # without that answer, whose time the buttons cannot know
    priority: Array
    longest_recalled: Array  # days
    copy: Array | int = 0

    @staticmethod
    def usual(states: States, count: int) -> "Answered":
        """After a Good, on cards of the usual speed whose past sets no limit."""
        return Answered(
            grade=np.full(count, GOOD),
            states=states,
            if_good=partial(states_at, states),
            evidence=Evidence(np.zeros(count), np.zeros(count)),
            priority=np.ones(count),
            longest_recalled=np.full(count, MAX_INTERVAL),
        )


@dataclass(kw_only=True)
class SspMmc(Scheduler):
    model: MemoryModel
    matrix: PolicyMatrix
    price: Numbers = 1.0  # this and `table` may have an entry for each copy of the world
    table: Array | int = 0
    spread: TimeSpread = TimeSpread()  # with no lasting part, all cards cost alike
    limits: IntervalLimits | None = None
    widening: float = 1.0  # of the limits, for a user who chose to spend less time
    retire_at: float = np.inf  # stability
    max_interval: int = MAX_INTERVAL

    waits_for_room = True

    @property
    def models(self) -> Sequence[MemoryModel]:
        return (self.model, self.limits.fsrs) if self.limits else (self.model,)

    def card_price(self, evidence: Evidence, priority: Numbers, copy: Array | int = 0) -> Array:
        """A card that takes k times as long, or matters 1/k as much, is bought at price / k."""
        price = np.take(self.price, copy, mode="clip")
        return price * priority / self.spread.expected_time_factor(evidence)

    def days(self, cards: Answered) -> Array:
        """Whole days, before fuzz."""
        limit = self.limit(cards)
        days = self._alone(cards, limit)
        if self.limits and (rows := (cards.grade != GOOD).nonzero()[0]).size:
            good = Answered(
                grade=np.full(len(rows), GOOD),
                states=cards.if_good(rows),
                if_good=cards.if_good,
                evidence=cards.evidence.at(rows),
                priority=cards.priority[rows],
                longest_recalled=cards.longest_recalled[rows],
                copy=cards.copy if isinstance(cards.copy, int) else cards.copy[rows],
            )
            days[rows] = in_order(
                days[rows], good=self._alone(good, self.limit(good)), grade=cards.grade[rows]
            )
        return clamp(days, 1, limit)

    def unlimited_days(self, cards: Answered) -> Array:
        """Not rounded."""
        price = self.card_price(cards.evidence, cards.priority, cards.copy)
        table = np.take(self.table, cards.copy, mode="clip")
        days = self.matrix.interval(cards.states[self.model], price, table)
        if self.limits and self.limits.doubts:
            time_factor = self.spread.expected_time_factor(cards.evidence)
            days = np.minimum(days, self.limits.by_doubts(cards.states, time_factor))
        return days

    def limit(self, cards: Answered) -> Array:
        """The longest interval allowed, fuzz included."""
        if not self.limits:
            return np.full(len(cards.grade), self.max_interval)
        by_evidence = self.limits.by_evidence(cards.longest_recalled, cards.grade)
        # Easy's stability may be no higher than Good's, and it still needs a day more.
        by_fsrs = self.limits.by_fsrs(cards.states) - (cards.grade < EASY)
        # The best interval goes roughly with the root of 1 / price.
        widening = np.maximum(self.widening / np.sqrt(cards.priority), 1)
        limit = np.minimum(np.floor(np.minimum(by_fsrs, by_evidence) * widening), self.max_interval)
        return np.where(self._is_retired(cards), self.max_interval, limit)

    def start(self, cards: Cards) -> Array:
        self._cards = cards._replace(longest_recalled=cards.longest_recalled.copy())
        everyone = np.arange(len(cards.copy))
        grade = np.full(len(everyone), GOOD)
        return self.days(
            self._answered(everyone, grade, cards.states, partial(states_at, cards.states))
        )

    def answer(self, answers: Answers) -> Array:
        cards, waited, grade, before, after = answers
        longest = self._cards.longest_recalled
        longest[cards] = np.maximum(longest[cards], waited * (grade > AGAIN))

        def if_good(rows: Array) -> States:
            good = np.full(len(rows), GOOD)
            return {
                model: model.next_state(before[model].at(rows), days=waited[rows], grade=good)
                for model in self.models
            }

        # A lapse is followed by steps, and leaves them with a Good.
        return self.days(
            self._answered(cards, np.where(grade == AGAIN, GOOD, grade), after, if_good)
        )

    def _answered(
        self, cards: Array, grade: Array, states: States, if_good: Callable[[Array], States]
    ) -> Answered:
        known = self._cards
        return Answered(
            grade=grade,
            states=states,
            if_good=if_good,
            evidence=known.evidence.at(cards),
            priority=known.priority[cards],
            longest_recalled=known.longest_recalled[cards],
            copy=known.copy[cards],
        )

    def _alone(self, cards: Answered, limit: Array) -> Array:
        """Without regard to the other grades."""
        days = np.where(self._is_retired(cards), MAX_INTERVAL, np.rint(self.unlimited_days(cards)))
        return clamp(days, 1, limit)

    def _is_retired(self, cards: Answered) -> Array:
        return self.model.stability(cards.states[self.model]) >= self.retire_at
