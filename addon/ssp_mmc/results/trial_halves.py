"""Measures what has happened in each half of a trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..cards.intervals import CardIntervals
from ..cards.measurement import simulated_cards
from ..cards.past import IntervalsBefore, ankis_due_days, cards_as_of
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..settings import TRIAL_DAYS
from ..simulation.cards import SimulatedCards
from .trial_costs import NewCards, TrialCosts

_PRIOR_LAPSES = 20  # The model's own lapses weigh as much as this many real ones.
_RECENT_DAYS = 60


class Half(NamedTuple):
    cards: int
    minutes: float
    reviews: int
    recall: float | None  # This share of the reviews was passed.
    knowledge: float | None  # This is the estimated share of the cards that could be recalled.
    days_studied: int


def cards_at_the_start(own: CardIntervals, start: PresetCards) -> SimulatedCards:
    """Returns the cards in study as input for `TrialCosts`, all with Anki's due days."""
    policy = own.policy
    problem = policy.problem
    models = (*problem.voters, *policy.solved.models, *problem.present_scheduler_as_used().models)
    cards = simulated_cards(start, models, policy.times).with_priority(own.priority)
    ankis_due = ankis_due_days(start, start.intervals_under(problem.present_scheduler()))
    recent = policy.times.seconds(start.histories)[start.histories.age < _RECENT_DAYS]
    cards = replace(cards, due=ankis_due, usual_seconds=recent.sum() / _RECENT_DAYS)
    return cards.at(start.is_studied)


@dataclass(frozen=True)
class PresetTrial:
    """One preset's part in a trial. Each array has an entry for each card, unless it says so."""

    intervals: CardIntervals
    intervals_before: IntervalsBefore

    @property
    def group(self) -> PresetCards:
        return self.intervals.group

    @cached_property
    def days(self) -> int:
        """Returns the days that the trial has run, the first and the last one included."""
        first, last = self.group.clock.day_of(np.array(self.group.preset.trial_span_ms))
        return min(int(last - first) + 1, TRIAL_DAYS)

    @cached_property
    def seconds(self) -> Array:
        return self._by_card(self._answer_seconds[self._rows])

    @cached_property
    def expected_seconds(self) -> Array:
        """Returns a row for each half."""
        policy = self.intervals.policy
        histories = self.group.histories
        start = self._start
        costs = TrialCosts(policy, cards_at_the_start(self.intervals, start))
        expected = np.zeros((2, len(self.seconds)))
        expected[:, start.is_studied] = costs.of_studied(self.days)

        first = self._rows[histories.is_first_sight[self._rows]]
        evidence = policy.times.evidence_before(histories, first, with_own=True)
        new = NewCards(
            day=self._day_of(first),
            grade=histories.grade[first].astype(int),
            seconds=self._answer_seconds[first],
            time_factor=policy.learner.spread.expected_time_factor(evidence),
        )
        expected[:, histories.card[first]] = costs.of_new(new, self.days)
        return expected

    def sums(self, is_member: Array) -> tuple[Array, Array]:
        """Returns these cards' sums in the order that `half_of` reads, and their days of study."""
        histories = self.group.histories
        model = self.intervals.policy.learner.model
        rows = self._rows[is_member[histories.card[self._rows]]]
        reviews = rows[histories.is_review[rows]]
        predicted = model.recall(self.group.trace(model).at(reviews - 1), histories.days[reviews])

        end = self._end
        counted = np.flatnonzero(is_member & end.is_studied)
        recall = model.recall(end.state(model).at(counted), -end.last_day[counted] + 1)
        sums = (
            len(counted),
            self.seconds[is_member].sum() / 60,
            len(reviews),
            (histories.grade[reviews] == AGAIN).sum(),
            (1 - predicted).sum(),
            (1 - recall).sum(),
        )
        return np.array(sums, float), self._day_of(rows)

    @cached_property
    def _start(self) -> PresetCards:
        return cards_as_of(self.group, self.group.preset.trial_span_ms[0], self.intervals_before)

    @cached_property
    def _end(self) -> PresetCards:
        return cards_as_of(self.group, self.group.preset.trial_span_ms[1], self.intervals_before)

    @cached_property
    def _rows(self) -> Array:
        started_ms, ended_ms = self.group.preset.trial_span_ms
        time_ms = self.group.histories.time_ms
        return np.flatnonzero((time_ms >= started_ms) & (time_ms < ended_ms))

    @cached_property
    def _answer_seconds(self) -> Array:
        return self.intervals.policy.times.seconds(self.group.histories)

    def _day_of(self, rows: Array) -> Array:
        day = self.group.clock.day_of(self.group.histories.time_ms[rows])
        return day + self.group.clock.today - self._start.clock.today

    def _by_card(self, amounts: Array) -> Array:
        return np.bincount(self.group.histories.card[self._rows], amounts, len(self.group.rows))


def half_of(parts: Sequence[PresetTrial], *, is_ours: bool) -> Half:
    found = [part.sums(part.group.is_in_ankis_half != is_ours) for part in parts]
    sums, days = zip(*found, strict=True)
    cards, minutes, reviews, lapses, predicted_lapses, forgotten = np.sum(sums, axis=0).tolist()
    # If this half lapsed more often than the model predicted, it has also forgotten more.
    correction = (lapses + _PRIOR_LAPSES) / (predicted_lapses + _PRIOR_LAPSES)
    return Half(
        cards=int(cards),
        minutes=minutes,
        reviews=int(reviews),
        recall=1 - lapses / reviews if reviews else None,
        knowledge=max(1 - correction * forgotten / cards, 0) if cards else None,
        days_studied=len(np.unique(np.concatenate(days))),
    )
