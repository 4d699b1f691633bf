"""Measures how well each memory model predicts reviews that it was not fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..memory.history import Histories
from ..memory.model import MemoryModel
from ..memory.replay import trace
from .curves import LEAST_LAPSES, Points, binned_means

_HELD_OUT_SHARE = 0.3
LEAST_HELD_OUT = 200


@dataclass(frozen=True)
class Accuracy:
    log_loss: float
    auc: float
    calibration: Points  # These points plot the share recalled against the predicted share.


def split_time(histories: Histories) -> int | None:
    """Returns the time from which reviews are held out, or None if too few of them would be."""
    rows = _scored_rows(histories)
    if len(rows) * _HELD_OUT_SHARE < LEAST_HELD_OUT:
        return None
    time_ms = int(np.quantile(histories.time_ms[rows], 1 - _HELD_OUT_SHARE))
    lapsed = histories.grade[rows[histories.time_ms[rows] >= time_ms]] == AGAIN
    return time_ms if min(lapsed.sum(), (~lapsed).sum()) >= LEAST_LAPSES else None


def accuracies(
    histories: Histories, models: Mapping[str, MemoryModel], start_ms: int, constant: str
) -> dict[str, Accuracy]:
    """Scores each model on the reviews from `start_ms` on.

    The result also has a yardstick, under the name in `constant`, which always predicts the pass
    rate of the earlier reviews.
    """
    rows = _scored_rows(histories)
    is_later = histories.time_ms[rows] >= start_ms
    earlier = rows[~is_later]
    rows = rows[is_later]
    predictions = {
        name: model.recall(trace(histories, model).at(rows - 1), histories.days[rows])
        for name, model in models.items()
    }
    predictions[constant] = np.full(len(rows), (histories.grade[earlier] > AGAIN).mean())
    return {
        name: score(recall, histories.grade[rows] > AGAIN) for name, recall in predictions.items()
    }


def score(recall: Array, passed: Array) -> Accuracy:
    likelihood = np.clip(np.where(passed, recall, 1 - recall), 1e-6, 1)
    lapses = np.sort(recall[~passed])
    beaten = lapses.searchsorted(recall[passed], "left") + lapses.searchsorted(
        recall[passed], "right"
    )
    calibration = binned_means(recall, passed, (recall * 19.999).astype(int))
    return Accuracy(
        float(-np.log(likelihood).mean()), float(beaten.mean() / 2 / len(lapses)), calibration
    )


def _scored_rows(histories: Histories) -> Array:
    return np.flatnonzero(histories.is_review & ~histories.truncated[histories.card])
