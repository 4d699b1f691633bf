"""Measures forgetting and stability growth from what was recalled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, Numbers, rank_in_run
from ..memory.grades import AGAIN
from ..memory.history import Histories
from ..memory.model import SolvableModel, State, state_with_stability

LEAST_REVIEWS = 60
LEAST_LAPSES = 6
LEAST_GROWTH_REVIEWS = 500
_LONGEST_GROUPED_HISTORY = 5
_LEAST_IN_A_POINT = 15


class Points(NamedTuple):
    x: Array
    y: Array
    reviews: Array


@dataclass(frozen=True)
class ForgettingCurve:
    # `grades` and `intervals` are the history that the group's reviews share.
    grades: tuple[int, ...]
    intervals: tuple[int, ...]
    reviews: int
    stability: float
    recalled: Points  # These points plot the share recalled against the elapsed days.


@dataclass(frozen=True)
class Growth:
    """A passed review multiplies the stability S by a * S^-b * e^(-c * R), at a recall of R."""

    a: float
    b: float
    c: float
    by_stability: Points
    by_recall: Points
    usual_stability: float  # This and `usual_recall` are medians over the passed reviews.
    usual_recall: float

    def at(self, *, stability: Numbers, recall: Numbers) -> Array:
        return self.a * stability**-self.b * np.exp(-self.c * recall)


def forgetting_curves(
    histories: Histories, model: SolvableModel, most: int = 6
) -> list[ForgettingCurve]:
    """Fits a curve to each of the largest groups of reviews that share a history.

    Reviews share a history if their cards had the same earlier grades at similar intervals.
    """
    rows = np.flatnonzero(
        (histories.is_first | histories.is_review) & ~histories.truncated[histories.card]
    )
    place = rank_in_run(histories.is_first[rows])
    rows = rows[place <= _LONGEST_GROUPED_HISTORY]
    place = place[place <= _LONGEST_GROUPED_HISTORY]
    days = histories.elapsed[rows]
    grade = histories.grade[rows].astype(np.int64)
    step = grade + 5 * _day_bin(days)
    # Each review's earlier grades and interval bins are packed into one integer, a byte for each.
    history = np.zeros(len(rows), np.int64)
    for number in range(1, _LONGEST_GROUPED_HISTORY + 1):
        at = np.flatnonzero(place == number)
        history[at] = history[at - 1] * 256 + step[at - 1]
    keys, counts = np.unique(history[place > 0], return_counts=True)
    curves: list[ForgettingCurve] = []
    for key in keys[np.argsort(-counts)][: (counts >= LEAST_REVIEWS).sum()]:
        own = np.flatnonzero(history == key)
        passed = grade[own] > AGAIN
        if len(curves) < most and _is_enough(passed):
            before = own[:, None] - np.arange(place[own[0]], 0, -1)
            scale = _fit(model, days[own], passed, np.ones(len(own)), np.ones((len(own), 1)))
            curves.append(
                ForgettingCurve(
                    tuple(grade[before[0]].tolist()),
                    tuple(np.median(days[before], axis=0).astype(int).tolist()),
                    len(own),
                    float(np.exp(scale[0])),
                    binned_means(days[own], passed, _day_bin(days[own])),
                )
            )
    return curves


def stability_growth(histories: Histories, model: SolvableModel, after: State) -> Growth | None:
    """Fits how much a passed review raises stability, or returns None with too little data.

    `after` is the state after every answer. The growth is inferred from how the next review went.
    """
    passes = histories.is_review[:-1] & (histories.grade[:-1] > AGAIN) & histories.is_review[1:]
    rows = np.flatnonzero(passes)
    days = histories.elapsed[rows + 1]
    passed = histories.grade[rows + 1] > AGAIN
    if len(rows) < LEAST_GROWTH_REVIEWS or not _is_enough(passed):
        return None
    stability = model.stability(after)[rows - 1]
    recall = model.recall(after.at(rows - 1), histories.elapsed[rows])
    terms = np.column_stack([np.ones(len(rows)), -np.log(stability), -recall])
    log_a, b, c = _fit(model, days, passed, stability, terms)

    def measured(values: Array, others: Array) -> Points:
        """Returns the growth that is measured in bins of `values`.

        `others` is the fitted effect of the other variable, relative to its usual value, and is
        factored out.
        """
        count = min(len(rows) // (LEAST_GROWTH_REVIEWS // 2), 8)
        bins = [own for own in np.array_split(np.argsort(values), count) if _is_enough(passed[own])]
        base = stability * others
        growth = [_fit(model, days[own], passed[own], base[own], terms[own, :1])[0] for own in bins]
        middles = [np.median(values[own]) for own in bins]
        return Points(np.array(middles), np.exp(growth), np.array(list(map(len, bins))))

    usual_stability = float(np.median(stability))
    usual_recall = float(np.median(recall))
    by_stability = measured(stability, np.exp(-c * (recall - usual_recall)))
    by_recall = measured(recall, (stability / usual_stability) ** -b)
    if min(len(by_stability.x), len(by_recall.x)) < 2:
        return None
    return Growth(
        float(np.exp(log_a)),
        float(b),
        float(c),
        by_stability,
        by_recall,
        usual_stability,
        usual_recall,
    )


def binned_means(x: Array, y: Array, bins: Array) -> Points:
    count = np.bincount(bins)
    full = count >= _LEAST_IN_A_POINT
    return Points(
        np.bincount(bins, x)[full] / count[full],
        np.bincount(bins, y)[full] / count[full],
        count[full],
    )


def _fit(model: SolvableModel, days: Array, passed: Array, base: Array, terms: Array) -> Array:
    """Returns the most likely weights, where stability is base * exp(terms @ weights).

    The weights are found by Fisher scoring.
    """
    weights = np.zeros(terms.shape[1])
    for _ in range(100):
        stability = base * np.exp(terms @ weights)
        exact = model.recall(state_with_stability(stability), days)
        nudged = model.recall(state_with_stability(stability * 1.0001), days)
        recall = np.clip(exact, 1e-6, 1 - 1e-6)
        slope = terms * ((nudged - exact) / 1e-4)[:, None]
        scaled = slope / (recall * (1 - recall))[:, None]
        step = np.linalg.lstsq(scaled.T @ slope, scaled.T @ (passed - recall), rcond=None)[0]
        weights += step / max(np.abs(terms @ step).max(), 1)
        if np.abs(step).max() < 1e-4:
            break
    return weights


def _is_enough(passed: Array) -> bool:
    return bool(min(passed.sum(), (~passed).sum()) >= LEAST_LAPSES)


def _day_bin(days: Array) -> Array:
    """Returns a bin for each interval. Each bin is about 1.5 times as wide as the one before."""
    return np.rint(np.log1p(days) / np.log(1.5)).astype(np.int64)
