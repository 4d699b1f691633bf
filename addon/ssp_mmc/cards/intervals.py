"""Applies a policy to the cards of a preset, to find each card's interval, price and cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..memory.answer_times import CardTallies, Evidence
from ..memory.arrays import Array, Numbers
from ..memory.model import MemoryModel, State
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from .snapshot import PresetCards

_RECENT_DAYS = 60


@dataclass(frozen=True, kw_only=True)
class CardDetails:
    """The figures with which one card's schedule is explained to the user."""

    policy: CalibratedPolicy
    is_on: bool
    is_in_trial: bool
    # Difficulty, stability and recall are the values that Anki shows.
    difficulty: float
    stability: float
    recall: float
    planned_from: State  # This is the card's state under the model that plans.
    elapsed: int  # `elapsed`, `interval` and `due` are in days from the last answer.
    interval: float
    is_at_limit: bool
    # The interval differs from the policy's own. Unless a limit, retirement or Anki's scheduler
    # explains that, it was moved to keep Hard, Good and Easy in order.
    gives_way_to_good: bool
    is_set_by_hand: bool
    due: int | None  # This is None unless the card is a review card.
    time_factor: float
    priority: float
    seconds_to_mastery: float


@dataclass(frozen=True, kw_only=True)
class CardIntervals:
    """A policy's figures for the cards of one preset.

    Each array has an entry for each card. A figure that needs a memory state is NaN for a card that
    has none.
    """

    group: PresetCards
    policy: CalibratedPolicy
    priority: Array

    @property
    def state(self) -> State:
        """Returns each card's memory state under the model that plans the intervals."""
        return self.group.state(self.policy.learner.model)

    @property
    def elapsed(self) -> Array:
        return -self.group.last_day

    @cached_property
    def facts(self) -> CardFacts:
        evidence = self.policy.times.weighed(self._tallies.before_last)
        facts = self.group.facts(self.policy.solved.models)
        return replace(facts, priority=self.priority).with_evidence(evidence)

    def urgency(self, rows: Array) -> Array:
        """Returns the order in which to catch up on these studied cards. The highest goes first."""
        urgency = self.policy.urgency
        states = {model: self.group.state(model) for model in urgency.models}
        cards = replace(self.facts, states=states).with_evidence(self._evidence).at(rows)
        return urgency.of(cards, elapsed=self.elapsed[rows], interval=self.interval[rows])

    @cached_property
    def time_factor(self) -> Array:
        """Returns how long each card takes to answer, as a multiple of the usual time."""
        return self.policy.learner.spread.expected_time_factor(self._evidence)

    @cached_property
    def _evidence(self) -> Evidence:
        """Unlike the evidence in `facts`, this includes the time of the last answer."""
        return self.policy.times.weighed(self._tallies.with_last)

    @cached_property
    def _tallies(self) -> CardTallies:
        return self.policy.times.by_card(self.group.histories)

    @cached_property
    def price(self) -> Array:
        return self.policy.solved.card_price(self.facts)

    @cached_property
    def interval(self) -> Array:
        return self._by_scheduler(lambda scheduler: scheduler.intervals(self._known_cards))

    @cached_property
    def limit(self) -> Array:
        """Returns the longest interval that each card may get, even after fuzz."""
        return self._by_scheduler(lambda scheduler: scheduler.limits(self._known_cards))

    def _by_scheduler(self, ask: Callable[[Scheduler], Array]) -> Array:
        """Asks each card's own scheduler, which during a trial is Anki's for half of them."""
        days = self._of_known(ask(self.policy.scheduler))
        if not self.group.preset.is_in_trial:
            return days
        ankis = self._of_known(ask(self.policy.problem.present_scheduler()))
        return np.where(self.group.is_left_to_anki, ankis, days)

    @cached_property
    def _unlimited(self) -> Array:
        days = self.policy.solved.unlimited_days(self._known_cards)
        return self._of_known(np.maximum(np.rint(days), 1))

    @cached_property
    def _known_cards(self) -> CardFacts:
        return self.facts.at(np.flatnonzero(self._is_known))

    @property
    def review_seconds(self) -> Array:
        learner = self.policy.learner
        recall = learner.model.recall(self.state, np.maximum(self.interval, self.elapsed))
        return self.time_factor * learner.expected_seconds(recall)

    @property
    def recent_seconds_a_day(self) -> float:
        histories = self.group.histories
        rows = np.flatnonzero(histories.age < _RECENT_DAYS)
        recent = self.policy.times.seconds_at(histories, rows, self._tallies)
        return float(recent.sum() / _RECENT_DAYS)

    @cached_property
    def minutes_today(self) -> Array:
        """Returns the time that each card has really taken today."""
        histories = self.group.histories
        rows = np.flatnonzero((histories.age == 0) & (histories.taken_ms > 0))
        seconds = self.policy.times.seconds_at(histories, rows, self._tallies)
        return np.bincount(histories.card[rows], seconds, len(self.priority)) / 60

    @property
    def review_minutes_today(self) -> Array:
        """Returns `minutes_today`, but 0 for the cards that were first seen today."""
        histories = self.group.histories
        is_new_today = np.zeros(len(self.priority), bool)
        is_new_today[histories.card[histories.is_first_sight & (histories.age == 0)]] = True
        return self.minutes_today * ~is_new_today

    @cached_property
    def seconds_to_mastery(self) -> Array:
        usual = self.policy.seconds_to_mastery(self.state.at(self._is_known))
        return self.time_factor * self._of_known(usual)

    def details(self, row: int, *, shown_model: MemoryModel, shown: State) -> CardDetails:
        cards = self.group.cards
        elapsed = -int(self.group.last_day[row])
        due = int(cards.due[row]) - self.group.clock.today + elapsed
        difficulty, stability = shown.at(row)
        return CardDetails(
            policy=self.policy,
            is_on=self.group.preset.is_on,
            is_in_trial=self.group.preset.is_in_trial,
            difficulty=float(difficulty),
            stability=float(stability),
            recall=float(shown_model.recall(shown.at(row), elapsed)),
            planned_from=self.state.at(row),
            elapsed=elapsed,
            interval=self.interval[row],
            is_at_limit=bool(self.interval[row] >= self.limit[row]),
            gives_way_to_good=bool(self.interval[row] != self._unlimited[row]),
            is_set_by_hand=bool(self.group.log.is_set_by_hand[row]),
            due=due if cards.is_review[row] else None,
            time_factor=self.time_factor[row],
            priority=self.priority[row],
            seconds_to_mastery=self.seconds_to_mastery[row],
        )

    def recall_on(self, rows: Array | slice, days: Numbers) -> Array:
        return self.policy.learner.model.recall(self.state.at(rows), days + self.elapsed[rows])

    def cost_of_review_on(self, rows: Array, days: Array) -> Array:
        """Returns these cards' expected cost in seconds, if next reviewed `days` from today.

        The cost is discounted to today, and not to the last answer.
        """
        elapsed = self.elapsed[rows]
        cost = self.policy.cost_of_review_after(
            self.state.at(rows), days=days + elapsed, price=self.price[rows]
        )
        return self.time_factor[rows] * cost / self.policy.problem.goal.survival(elapsed)

    @property
    def _is_known(self) -> Array:
        return self.group.has_state

    def _of_known(self, values: Numbers) -> Array:
        """Expands values for the cards with a memory state to all cards, with NaN for the rest."""
        full = np.full(len(self._is_known), np.nan)
        full[self._is_known] = values
        return full


def across_presets(
    measure: Callable[..., Array],
    intervals: Sequence[CardIntervals],
    rows: Array,
    cards: Array,
    *columns: Array,
) -> Array:
    """Calls `measure` for each card with its own preset's intervals, and returns the results.

    `rows[cards]` are the cards' places in the snapshot. `columns` have an entry for each card.
    """
    rows = rows[cards]
    found = np.zeros(len(rows))
    for own in intervals:
        is_own = np.isin(rows, own.group.rows)
        places = own.group.rows.searchsorted(rows[is_own])
        found[is_own] = measure(own, places, *(column[is_own] for column in columns))
    return found
