"""Packs a policy into a small table for the custom scheduling script that runs on phones.

The table is indexed by Anki's own difficulty and stability, which is what the script can see.
"""

import numpy as np

from ..json_object import Json
from ..memory.arrays import Array, clamp
from ..memory.learner import USUAL_FIRST_SHARES
from ..memory.model import (
    GRADES,
    MAX_INTERVAL,
    MAX_STABILITY,
    MemoryModel,
    State,
    clamp_stability,
    state_with_stability,
)
from ..schedulers.button_order import GAP_SHARE, ORDERED_FROM
from ..schedulers.card_facts import CardFacts
from ..schedulers.limits import ALWAYS_ALLOWED, TIMES_FSRS, TIMES_LONGEST_RECALLED
from .calibrated_policy import CalibratedPolicy

_FIRST_CHARACTER = 40
_LEVELS = 86
_TRIAL_CARDS = 1000
_TRIAL_REVIEWS = 8


def phone_rules() -> Json:
    """Returns the constants for the scheduling rules that the phone script repeats.

    A test checks that the script gives the same intervals as the reviewer.
    """
    return {
        "gapShare": GAP_SHARE,
        "orderedFrom": ORDERED_FROM,
        "timesFsrs": TIMES_FSRS,
        "timesRecalled": TIMES_LONGEST_RECALLED,
        "alwaysAllowed": ALWAYS_ALLOWED,
        "firstCharacter": _FIRST_CHARACTER,
    }


def phone_table(policy: CalibratedPolicy) -> Json:
    """Returns the table, in which each cell is one character for log(interval / stability)."""
    scheduler = policy.solved
    ankis = policy.problem.fsrs
    stabilities = _even_stabilities(policy.matrix.stabilities)
    axes = np.meshgrid(policy.matrix.difficulties, stabilities, indexing="ij")
    grid = State(*(axis.ravel() for axis in axes))
    states = {scheduler.model: _translated(grid, source=ankis, target=scheduler.model), ankis: grid}
    days = scheduler.unlimited_days(CardFacts.usual(axes[0].size, states)).reshape(axes[0].shape)
    days = np.maximum(days, 1)
    # Of the leading columns in which every interval is one day, only the last is kept.
    first = max(int((days < 1.001).all(axis=0).argmin()) - 1, 0)
    ratio = np.log(days / stabilities)[:, first:]
    unit = max(np.ptp(ratio), 1e-6) / _LEVELS
    levels = np.rint((ratio - ratio.min()) / unit).astype(np.uint8) + _FIRST_CHARACTER
    numbers = {
        "first": stabilities[first],
        "step": np.log(stabilities[1] / stabilities[0]),
        "low": ratio.min(),
        "unit": unit,
        "retire": min(scheduler.retire_at, 1e9),
        "fsrs": ankis.days_until(state_with_stability(1.0), policy.problem.baseline.retention),
        "widening": max(scheduler.widening, 1),
    }
    return {
        **{name: float(f"{value:.6g}") for name, value in numbers.items()},
        "rows": ratio.shape[0],
        "columns": ratio.shape[1],
        "most": scheduler.max_interval,
        "cells": levels.tobytes().decode(),
    }


def _translated(state: State, *, source: MemoryModel, target: MemoryModel) -> State:
    """Converts a memory state of the `source` model to the likeliest one of the `target` model.

    Both models replay the same made-up histories, and a regression maps one's states to the
    other's.
    """
    if source == target:
        return state
    rng = np.random.default_rng(0)
    grade = rng.choice(
        GRADES, _TRIAL_CARDS, p=np.divide(USUAL_FIRST_SHARES, sum(USUAL_FIRST_SHARES))
    )
    theirs = [source.first_state(grade)]
    ours = [target.first_state(grade)]
    for _ in range(_TRIAL_REVIEWS):
        days = clamp(source.stability(theirs[-1]), 1, MAX_INTERVAL)
        grade = rng.choice(GRADES, _TRIAL_CARDS, p=[0.12, 0.1, 0.7, 0.08])
        theirs.append(source.next_state(theirs[-1], days=days, grade=grade))
        ours.append(target.next_state(ours[-1], days=days, grade=grade))
    weights = np.linalg.lstsq(_terms(State.joined(theirs)), _terms(State.joined(ours)), rcond=None)[
        0
    ]
    _one, difficulty, log_stability = (_terms(state) @ weights).T
    return State(clamp(difficulty, 1, 10), clamp_stability(np.exp(log_stability)))


def _terms(state: State) -> Array:
    difficulty, stability = state
    return np.column_stack([np.ones(len(stability)), difficulty, np.log(stability)])


def _even_stabilities(nodes: Array) -> Array:
    """Returns the matrix's stabilities, continued in equal log steps up to the maximum."""
    step = np.log(nodes[1] / nodes[0])
    count = np.ceil(np.log(MAX_STABILITY / nodes[0]) / step - 1e-6) + 1
    return nodes[0] * np.exp(step * np.arange(count))
