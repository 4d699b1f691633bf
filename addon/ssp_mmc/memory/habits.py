"""Measures a learner's grade shares, costs and same-day steps from their histories."""

import numpy as np

from .answer_times import AnswerTimes, answer_kind, is_timed, measure_spread
from .arrays import Array, run_starts
from .history import Histories
from .learner import (
    NO_STEPS,
    ONE_GOOD_STEP,
    USUAL_FIRST_SECONDS,
    USUAL_FIRST_SHARES,
    USUAL_LEARNING_STEPS,
    USUAL_PASS_SHARES,
    USUAL_REVIEW_SECONDS,
    Learner,
    graded_learner,
)
from .model import MemoryModel

_PRIOR_ANSWERS = 20  # the population's values count as this many of the learner's own
_MOST_STEPS = 6  # of one grade in a day; more is cramming, not relearning
_KINDS = 8
_LAPSE = 4


def measure_learner(histories: Histories, model: MemoryModel, times: AnswerTimes) -> Learner:
    """The unit is a *visit*: all answers to one card on one day, classed by the first."""
    opens = run_starts(histories.card, histories.age)
    first = np.flatnonzero(opens)
    visit = np.cumsum(opens) - 1
    counted = histories.is_review[first] | histories.is_first_sight[first]
    kind = answer_kind(histories, first)
    visits = np.bincount(kind[counted], minlength=_KINDS)

    timed = counted & is_timed(histories.taken_ms[first])
    seconds = np.bincount(visit, times.seconds(histories.taken_ms), len(first))
    costs = _costs(kind[timed], seconds[timed])

    is_step = ~opens & counted[visit]
    keys, repeats = np.unique(visit[is_step] * 4 + histories.grade[is_step] - 1, return_counts=True)
    cells = kind[keys // 4] * 4 + keys % 4
    total = np.bincount(cells, np.minimum(repeats, _MOST_STEPS), 4 * _KINDS).reshape(_KINDS, 4)
    usual_steps = [*USUAL_LEARNING_STEPS, ONE_GOOD_STEP, *[NO_STEPS] * 3]
    steps = np.round(_shrunk(total, visits[:, None], np.array(usual_steps)), 1).tolist()

    return graded_learner(
        model,
        first_shares=_shares(visits[:_LAPSE], USUAL_FIRST_SHARES),
        first_seconds=costs[:_LAPSE],
        pass_shares=_shares(visits[_LAPSE + 1 :], USUAL_PASS_SHARES),
        review_seconds=costs[_LAPSE:],
        learning_steps=[tuple(row) for row in steps[:_LAPSE]],
        relearning_steps=tuple(steps[_LAPSE]),
        spread=measure_spread(histories, times),
    )


def _costs(kind: Array, seconds: Array) -> list[float]:
    usual = np.array([*USUAL_FIRST_SECONDS, *USUAL_REVIEW_SECONDS])
    # A button that a quick learner never presses would be quick too.
    speed = _shrunk((seconds / usual[kind]).sum(), np.array(len(kind)), np.array(1.0))
    total = np.bincount(kind, seconds, _KINDS)
    count = np.bincount(kind, minlength=_KINDS)
    return np.round(_shrunk(total, count, usual * speed), 3).tolist()


def _shares(counts: Array, usual: tuple[float, ...]) -> list[float]:
    return np.round(_shrunk(counts, counts.sum(), np.array(usual)), 3).tolist()


def _shrunk(total: Array, count: Array, usual: Array) -> Array:
    return (total + _PRIOR_ANSWERS * usual) / (count + _PRIOR_ANSWERS)
