"""Compares predicted with actual recall, for the kinds of card where we depart most from Anki.

A review is judged by the model that was in use when the card got its interval. A later fit has seen
more answers, and would hide the very error that we are looking for.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.snapshot import PresetCards
from ..json_object import Json
from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..memory.model import MemoryModel
from ..memory.models import model_from_json
from ..schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_CARDS, SLOW_FROM

KINDS = (HARD_CARDS, SLOW_CARDS, FEWER_STEPS)
WINDOW_DAYS = 60  # The check looks back this far.
_MOST_MODELS = 100
_HARD_FROM = 5  # This is a difficulty.
# A card has waited longer than under Anki if its predicted recall is this far below the preset's
# retention. Fuzz alone does not lower recall so much.
_RECALL_MARGIN = 0.02
_LEAST_REVIEWS = 30
# A smaller shortfall is ignored, as a model fitted to a finite log is off by a point or two anyway.
_LEAST_SHORTFALL = 0.05
# This bar is high to avoid false alarms, as the check runs every day on three kinds of card.
_LEAST_DEVIATIONS = 3.3
_DEVIATIONS_TO_CLEAR = 2
_LEAST_DAYS_TO_CLEAR = 14


class Check(NamedTuple):
    kind: str
    reviews: int
    predicted: float
    recalled: float
    error: float  # This is the standard deviation of `recalled`, if the model is right.

    @property
    def falls_short(self) -> bool:
        shortfall = self.predicted - self.recalled
        return shortfall > max(_LEAST_SHORTFALL, _LEAST_DEVIATIONS * self.error)

    @property
    def is_clear(self) -> bool:
        """Returns whether any shortfall is surely too small to matter."""
        shortfall = self.predicted - self.recalled
        return shortfall + _DEVIATIONS_TO_CLEAR * self.error < _LEAST_SHORTFALL


class ModelInUse(NamedTuple):
    first_day: int
    model: MemoryModel
    gave_intervals: bool  # This is false if the policy kept Anki's intervals.


class Watch(NamedTuple):
    """Says since when one kind of card has, or has not, been falling back."""

    first_day: int
    is_falling_back: bool


@dataclass
class Predictions:
    """What was predicted for one preset, and how that has turned out."""

    models: list[ModelInUse] = field(default_factory=list)
    watches: dict[str, Watch] = field(default_factory=dict)
    # For each kind and day, this holds the number of reviews, the expected passes, their variance
    # and the real passes.
    sums: dict[str, dict[int, list[float]]] = field(default_factory=dict)
    counted_day: int = 0
    # These two say what the sums were counted from: the number of log rows on each earlier day, and
    # the policy's measure of which cards are slow.
    log_rows: dict[int, int] = field(default_factory=dict)
    speed_measure: str = ""

    def note_policy(self, policy: CalibratedPolicy, day: int) -> None:
        entry = ModelInUse(day, policy.learner.model, not policy.scheduler.is_ankis)
        earlier = [own for own in self.models if own.first_day < day]
        is_same = earlier and earlier[-1]._replace(first_day=day) == entry
        self.models = (earlier if is_same else [*earlier, entry])[-_MOST_MODELS:]

    def follow(self, fallbacks: Collection[str], *, switched_on_day: int, today: int) -> None:
        """Starts counting afresh for each kind whose fallback has begun or ended."""
        for kind in KINDS:
            watch = self.watches.get(kind, Watch(switched_on_day, is_falling_back=False))
            if watch.is_falling_back != (kind in fallbacks):
                watch = Watch(today, kind in fallbacks)
            self.watches[kind] = watch._replace(first_day=max(watch.first_day, switched_on_day))

    def drop_outdated(self, log_rows: Mapping[int, int], policy: CalibratedPolicy) -> None:
        """Has the next count go back to the first day whose sums may no longer be right.

        A sync may have brought answers of earlier days, or an undo may have removed some.
        """
        changed = [day for day, rows in log_rows.items() if rows != self.log_rows.get(day)]
        speed_measure = repr((policy.times, policy.learner.spread))
        is_same_policy = speed_measure == self.speed_measure
        self.counted_day = min([self.counted_day, *changed]) if is_same_policy else 0
        self.log_rows = dict(log_rows)
        self.speed_measure = speed_measure

    def first_day_to_count(self, today: int) -> int:
        earliest = min(watch.first_day for watch in self.watches.values())
        return max(min(self.counted_day, today), today - WINDOW_DAYS, earliest)

    def count(self, group: PresetCards, policy: CalibratedPolicy) -> None:
        """Counts the reviews from `first_day_to_count` on. `group` must hold all of their cards."""
        today = group.clock.today
        first_day = self.first_day_to_count(today)
        for kind in KINDS:
            kept = range(max(today - WINDOW_DAYS, self.watches[kind].first_day), first_day)
            self.sums[kind] = {d: own for d, own in self.sums.get(kind, {}).items() if d in kept}

        reviews = _Reviews.of(group, policy, self.models, first_day)
        for kind, is_counted in reviews.by_kind(self.watches):
            is_counted = is_counted & (reviews.day >= self.watches[kind].first_day)
            for day in np.unique(reviews.day[is_counted]).tolist():
                own = is_counted & (reviews.day == day)
                predicted = reviews.predicted[own]
                parts = own, predicted, predicted * (1 - predicted), reviews.passed[own]
                self.sums[kind][day] = [round(float(part.sum()), 4) for part in parts]
        self.counted_day = today

    def checks(self) -> Iterator[Check]:
        for kind, by_day in self.sums.items():
            count, predicted, variance, passed = np.reshape(list(by_day.values()), (-1, 4)).sum(0)
            if count >= _LEAST_REVIEWS:
                error = float(np.sqrt(variance) / count)
                yield Check(
                    kind, int(count), float(predicted / count), float(passed / count), error
                )

    def clears(self, check: Check) -> bool:
        """Returns whether the check ends a fallback."""
        watch = self.watches[check.kind]
        is_old_enough = self.counted_day - watch.first_day >= _LEAST_DAYS_TO_CLEAR
        return watch.is_falling_back and is_old_enough and check.is_clear

    def to_json(self) -> Json:
        return {
            "models": [[day, model.to_json(), is_ours] for day, model, is_ours in self.models],
            "watches": dict(self.watches),
            "sums": {kind: list(by_day.items()) for kind, by_day in self.sums.items()},
            "counted_day": self.counted_day,
            "log_rows": list(self.log_rows.items()),
            "speed_measure": self.speed_measure,
        }

    @staticmethod
    def from_json(stored: Json) -> "Predictions":
        return Predictions(
            models=[
                ModelInUse(day, model_from_json(model), is_ours)
                for day, model, is_ours in stored["models"]
            ],
            watches={kind: Watch(*watch) for kind, watch in stored["watches"].items()},
            sums={kind: dict(by_day) for kind, by_day in stored["sums"].items()},
            counted_day=stored["counted_day"],
            log_rows=dict(stored.get("log_rows", ())),
            speed_measure=stored.get("speed_measure", ""),
        )


class _Reviews(NamedTuple):
    """Each array has an entry for each review."""

    day: Array
    predicted: Array
    passed: Array
    is_hard: Array
    is_slow: Array
    waited_longer: Array
    follows_fewer_steps: Array

    @staticmethod
    def of(
        group: PresetCards, policy: CalibratedPolicy, models: list[ModelInUse], first_day: int
    ) -> "_Reviews":
        preset = group.preset
        histories = group.histories
        day = group.clock.today - histories.age
        is_wanted = (day >= first_day) & (histories.time_ms > preset.switched_ms[-1])
        started_ms, ended_ms = preset.trial_span_ms
        was_ankis = group.is_in_ankis_half[histories.card] & (histories.time_ms >= started_ms)
        was_ankis &= np.roll(histories.time_ms, 1) < ended_ms
        rows = np.flatnonzero(histories.is_review & is_wanted & ~was_ankis)

        # A card that was last answered before switching on got its date from the model of that day.
        switched_on_day = group.clock.day_number(preset.switched_ms[-1])
        dated_on = np.maximum(day[rows - 1], switched_on_day)
        first_days = [own.first_day for own in models]
        in_use = np.maximum(np.searchsorted(first_days, dated_on, side="right") - 1, 0)
        predicted, difficulty, was_ours = np.zeros((3, len(rows)))
        for place in np.unique(in_use).tolist():
            _day, model, was_ours[in_use == place] = models[place]
            own = rows[in_use == place]
            before = group.trace(model).at(own - 1)
            predicted[in_use == place] = model.recall(before, histories.days[own])
            difficulty[in_use == place], _stability = before

        # Only earlier answer times decide whether a card is slow. A lapse is slow to answer, so
        # including later times would pick out the cards that lapsed.
        evidence = policy.times.evidence_before(histories, rows)
        first = histories.start[histories.card[rows]]
        is_first_review = histories.is_first_sight[first] & (day[rows - 1] == day[first])
        steps_since_ms = max(preset.switched_ms[-1], preset.steps_chosen_ms)
        had_fewer_steps = preset.has_fewer_steps & (histories.time_ms[first] > steps_since_ms)
        return _Reviews(
            day=day[rows],
            predicted=predicted,
            passed=histories.grade[rows] > AGAIN,
            is_hard=difficulty >= _HARD_FROM,
            is_slow=policy.learner.spread.expected_time_factor(evidence) >= SLOW_FROM,
            waited_longer=(was_ours > 0) & (predicted < preset.baseline.retention - _RECALL_MARGIN),
            follows_fewer_steps=is_first_review & had_fewer_steps,
        )

    def by_kind(self, watches: dict[str, Watch]) -> Iterator[tuple[str, Array]]:
        """Yields a mask of the reviews that count for each kind.

        During a fallback no card waits longer, so all reviews of its kind count towards ending it.
        """
        for kind, own in ((HARD_CARDS, self.is_hard & ~self.is_slow), (SLOW_CARDS, self.is_slow)):
            yield kind, own & (self.waited_longer | watches[kind].is_falling_back)
        yield FEWER_STEPS, self.follows_fewer_steps
