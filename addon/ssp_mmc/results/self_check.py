"""Compares predicted with actual recall, for the kinds of card where we depart most from Anki."""

from typing import NamedTuple

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.snapshot import PresetCards
from ..memory.model import AGAIN
from ..schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_CARDS, SLOW_FROM

# A card has waited longer than under Anki if its predicted recall is this far below the preset's
# retention. Fuzz alone does not lower recall so much.
_RECALL_MARGIN = 0.02
_LEAST_REVIEWS = 30
# A smaller shortfall is ignored, as a model fitted to a finite log is off by a point or two anyway.
_LEAST_SHORTFALL = 0.05
# This bar is high to avoid false alarms, as the check runs every day on three kinds of card.
_LEAST_DEVIATIONS = 3.3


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


def check_recall(group: PresetCards, policy: CalibratedPolicy) -> list[Check]:
    """Checks the reviews since switching on, for each kind of card that has had enough of them."""
    preset = group.preset
    histories = group.histories
    model = policy.learner.model
    rows = np.flatnonzero(histories.is_review & (histories.time_ms > preset.switched_ms[-1]))
    if len(rows) < _LEAST_REVIEWS:
        return []
    before = group.trace(model).at(rows - 1)
    difficulty, _stability = before
    predicted = model.recall(before, histories.days[rows])
    # Only earlier answer times decide whether a card is slow. A lapse is slow to answer, so
    # including later times would pick out the cards that lapsed.
    evidence = policy.times.evidence_before(histories, rows)
    is_slow = policy.learner.spread.expected_time_factor(evidence) >= SLOW_FROM
    waited_longer = predicted < preset.baseline.retention - _RECALL_MARGIN
    first = histories.start[histories.card[rows]]
    is_first_review = histories.is_first_sight[first] & (
        histories.age[rows - 1] == histories.age[first]
    )
    was_learned_since = histories.time_ms[first] > preset.switched_ms[-1]
    kinds = {
        HARD_CARDS: waited_longer & ~is_slow & (difficulty >= np.median(difficulty)),
        SLOW_CARDS: waited_longer & is_slow,
        FEWER_STEPS: is_first_review & was_learned_since & preset.has_fewer_steps,
    }
    passed = histories.grade[rows] > AGAIN
    return [
        Check(
            kind=kind,
            reviews=int(own.sum()),
            predicted=float(predicted[own].mean()),
            recalled=float(passed[own].mean()),
            error=float(np.sqrt(predicted[own] @ (1 - predicted[own])) / own.sum()),
        )
        for kind, own in kinds.items()
        if own.sum() >= _LEAST_REVIEWS
    ]
