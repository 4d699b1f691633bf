"""Fits any model that has a `Prior` to a review log.

It minimises the weighted log loss plus half the squared distance from the defaults, in prior
widths, by damped Gauss-Newton steps. The slopes come from one replay with every parameter nudged
at once, so a model needs no derivatives. SciPy would be too large for the add-on.
"""

from dataclasses import dataclass, replace
from math import inf
from typing import TypeVar

import numpy as np

from .arrays import Array, clamp
from .history import Histories
from .model import AGAIN, MemoryModel, State
from .prior import FittableModel

_MOST_ANSWERS = 60_000
_LONGEST_HISTORY = 48  # answers; the few beyond would add a round of replay each
_MOST_STEPS = 12
_NUDGE = 0.01  # prior widths
_SETTLED = 2e-4  # of the loss
_DAMPINGS = np.geomspace(1e-4, 1, 7)

Fitted = TypeVar("Fitted", bound="FittableModel")


@dataclass(frozen=True)
class TrainingLog:
    """A sample of complete histories, in rounds: first answers, second answers and so on."""

    days: list[Array]
    grades: list[Array]
    # From the second round on, joined.
    passed: Array
    is_review: Array
    recency: Array  # weights with a mean of 1

    @staticmethod
    def of(histories: Histories, until_ms: float = inf) -> "TrainingLog":
        early = histories.card[histories.time_ms < until_ms]
        length = np.minimum(np.bincount(early, minlength=len(histories.length)), _LONGEST_HISTORY)
        cards = np.random.default_rng(0).permutation(
            np.flatnonzero(~histories.truncated & (length > 1))
        )
        cards = cards[np.cumsum(length[cards]) <= _MOST_ANSWERS]
        cards = cards[np.argsort(-length[cards], kind="stable")]
        rounds = [
            histories.start[cards[length[cards] > place]] + place
            for place in range(length[cards].max(initial=1))
        ]
        later = np.concatenate(rounds)[len(cards) :]
        rank = histories.time_ms[later].argsort().argsort() / max(len(later) - 1, 1)
        return TrainingLog(
            days=[histories.days[rows].astype(np.float32) for rows in rounds],
            grades=[histories.grade[rows] for rows in rounds],
            passed=histories.grade[later] > AGAIN,
            is_review=histories.is_review[later],
            recency=(0.25 + 0.75 * rank**3) / 0.4375,
        )

    def predictions(self, model: MemoryModel) -> Array:
        state = model.first_state(self.grades[0])
        recalls = []
        for days, grade in zip(self.days[1:], self.grades[1:], strict=True):
            state = State(*(variable[..., : len(days)].astype(np.float32) for variable in state))
            recalls.append(model.recall(state, days))
            state = model.after_answer(state, days=days, recall=recalls[-1], grade=grade)
        return clamp(np.concatenate(recalls, axis=-1), 1e-4, 1 - 1e-4)

    def losses(self, recall: Array) -> Array:
        return -np.log(np.where(self.passed, recall, 1 - recall))

    def review_loss(self, model: MemoryModel) -> float:
        """Summed over the reviews, with recent ones weighing more."""
        if not self.passed.size:
            return 0.0
        return float(self.losses(self.predictions(model)) @ (self.recency * self.is_review))


def fit(model: Fitted, log: TrainingLog) -> Fitted:
    """From the model's present parameters, which are also the centre of the prior."""
    if not log.is_review.any():
        return model
    prior = model.prior
    weight = log.recency * np.where(log.is_review, 1, prior.same_day_weight)
    lowest, highest = (prior.distance(np.array(w), model.w) for w in (prior.lowest, prior.highest))

    def recall_at(places: Array) -> Array:
        # Each parameter becomes a column, so that one replay serves every row of `places`.
        columns = prior.parameters(places, model.w).T[:, :, None].astype(np.float32)
        return log.predictions(replace(model, w=tuple(columns)))

    def loss_at(places: Array) -> Array:
        return log.losses(recall_at(places)) @ weight + np.square(places).sum(axis=1) / 2

    place = np.zeros(len(model.w))
    (loss,) = loss_at(place[None])
    if not np.isfinite(loss):
        raise ArithmeticError("the loss is not finite")
    for _ in range(_MOST_STEPS):
        nudge = np.where(place + _NUDGE > highest, -_NUDGE, _NUDGE)
        recalls = recall_at(np.vstack([place, place + np.diag(nudge)]))
        recall = recalls[0]
        scale = np.sqrt(weight / (recall * (1 - recall)))
        slopes = (recalls[1:] - recall) * scale / nudge[:, None]
        downhill = slopes @ ((log.passed - recall) * scale) - place
        is_free = np.where(downhill > 0, place < highest, place > lowest)
        curvature = slopes[is_free] @ slopes[is_free].T + np.eye(is_free.sum())
        trials = np.tile(place, (len(_DAMPINGS), 1))
        for trial, damping in zip(trials, _DAMPINGS, strict=True):
            damped = curvature + damping * np.diag(curvature.diagonal())
            trial[is_free] += np.linalg.solve(damped, downhill[is_free])
        trials = clamp(trials, lowest, highest)
        losses = np.nan_to_num(loss_at(trials), nan=inf)
        gain = loss - losses.min()
        if gain > 0:
            place = trials[losses.argmin()]
            loss = losses.min()
        if gain < _SETTLED * loss:
            break
    return replace(model, w=tuple(prior.parameters(place[None], model.w)[0].round(5).tolist()))
