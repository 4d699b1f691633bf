"""Fits any model that has a `Prior` to a review log.

The fit minimises the weighted log loss plus half the squared distance from the default parameters,
measured in prior widths. It takes damped Gauss-Newton steps, which are written out here because
SciPy is too large to ship in the add-on. The slopes are finite differences, all computed in one
replay of the log, so a model does not have to supply derivatives.
"""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ..progress import stop_if_cancelled
from .arrays import Array, Single, clamp
from .grades import AGAIN
from .history import Histories
from .model import MemoryModel, State
from .prior import FittableModel

_MOST_ANSWERS = 60_000
# Only this many answers of a card are used. Few cards have more, and each further answer would add
# a whole round to the replay.
_LONGEST_HISTORY = 48
_MOST_STEPS = 12
_NUDGE = 0.01  # This is the step of the finite differences, in prior widths.
_LEAST_GAIN = 2e-4  # The fit stops when a step gains less than this share of the loss.
_DAMPINGS = np.geomspace(1e-4, 1, 7)


@dataclass(frozen=True)
class TrainingLog:
    """Holds a sample of the histories that go back to the card's first sight.

    The answers are grouped in rounds: every card's first answer, then every second answer, and so
    on.
    """

    days: list[Array]
    grades: list[Array]
    # The arrays below have one entry for each answer, from the second round on.
    passed: Array
    is_review: Array
    recency: Array  # These weights favour recent answers, and have a mean of 1.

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
            histories.start[cards[length[cards] > position]] + position
            for position in range(length[cards].max(initial=1))
        ]
        later = np.concatenate(rounds)[len(cards) :]
        rank = histories.time_ms[later].argsort().argsort() / max(len(later) - 1, 1)
        return TrainingLog(
            days=[histories.days[rows].astype(Single) for rows in rounds],
            grades=[histories.grade[rows] for rows in rounds],
            passed=histories.grade[later] > AGAIN,
            is_review=histories.is_review[later],
            recency=(0.25 + 0.75 * rank**3) / 0.4375,
        )

    def predictions(self, model: MemoryModel) -> Array:
        state = model.first_state(self.grades[0]).single()
        recalls = []
        for days, grade in zip(self.days[1:], self.grades[1:], strict=True):
            state = State(*(variable[..., : len(days)] for variable in state))
            recalls.append(model.recall(state, days))
            state = model.after_answer(state, days=days, recall=recalls[-1], grade=grade)
        return clamp(np.concatenate(recalls, axis=-1), 1e-4, 1 - 1e-4)

    def losses(self, recall: Array) -> Array:
        return -np.log(np.where(self.passed, recall, 1 - recall))

    def review_loss(self, model: MemoryModel) -> float:
        """Returns the log loss summed over the reviews, with more weight on recent ones."""
        if not self.passed.size:
            return 0.0
        return float(self.losses(self.predictions(model)) @ (self.recency * self.is_review))


def fit[Fitted: "FittableModel"](model: Fitted, log: TrainingLog) -> Fitted:
    """Returns the fitted model. Its present parameters are the start and the prior's centre."""
    if not log.is_review.any():
        return model
    prior = model.prior
    weight = log.recency * np.where(log.is_review, 1, prior.same_day_weight)
    lowest, highest = (prior.distance(np.array(w), model.w) for w in (prior.lowest, prior.highest))

    def recall_at(points: Array) -> Array:
        # Each row of `points` is a set of parameters, given as distances from the prior's centre.
        # Each parameter becomes a column of values, so that one replay evaluates all the sets.
        columns = prior.parameters(points, model.w).T[:, :, None].astype(Single)
        return log.predictions(replace(model, w=tuple(columns)))

    def loss_at(points: Array) -> Array:
        return log.losses(recall_at(points)) @ weight + np.square(points).sum(axis=1) / 2

    point = np.zeros(len(model.w))
    (loss,) = loss_at(point[None])
    if not np.isfinite(loss):
        raise ArithmeticError("the loss is not finite")
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        nudge = np.where(point + _NUDGE > highest, -_NUDGE, _NUDGE)
        recalls = recall_at(np.vstack([point, point + np.diag(nudge)]))
        recall = recalls[0]
        scale = np.sqrt(weight / (recall * (1 - recall)))
        slopes = (recalls[1:] - recall) * scale / nudge[:, None]
        downhill = slopes @ ((log.passed - recall) * scale) - point
        is_free = np.where(downhill > 0, point < highest, point > lowest)
        curvature = slopes[is_free] @ slopes[is_free].T + np.eye(is_free.sum())
        trials = np.tile(point, (len(_DAMPINGS), 1))
        for trial, damping in zip(trials, _DAMPINGS, strict=True):
            damped = curvature + damping * np.diag(curvature.diagonal())
            trial[is_free] += np.linalg.solve(damped, downhill[is_free])
        trials = clamp(trials, lowest, highest)
        losses = np.nan_to_num(loss_at(trials), nan=inf)
        gain = loss - losses.min()
        if gain > 0:
            point = trials[losses.argmin()]
            loss = losses.min()
        if gain < _LEAST_GAIN * loss:
            break
    return replace(model, w=tuple(prior.parameters(point[None], model.w)[0].round(5).tolist()))
