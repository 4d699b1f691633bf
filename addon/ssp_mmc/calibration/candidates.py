"""The policies between which the models vote."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..memory.arrays import clamp
from ..memory.model import of_stability
from ..policy.goals.knowledge import SameKnowledge
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve
from .problem import Problem

_USUAL_STABILITY = 30.0  # days


class Candidate(NamedTuple):
    """With k as `share_of_solution`, its interval is Anki's^(1 - k) x solved^k x (S / 30)^tilt."""

    share_of_solution: float
    horizon_days: float = 500  # how far ahead the solver looks
    tilt: float = (
        0.0  # below 0, it fallbacks that the most stable cards last as long as FSRS-6 says
    )


CANDIDATES = (
    Candidate(0.0),
    Candidate(0.5),
    Candidate(0.5, tilt=-0.1),
    Candidate(1.0, horizon_days=1500),
    Candidate(1.0),
    Candidate(1.0, tilt=-0.1),
    Candidate(1.0, horizon_days=250),
)
MOST_CAUTIOUS = CANDIDATES[0]


def candidate_matrices(
    problem: Problem, candidates: Sequence[Candidate], usual_price: float
) -> list[PolicyMatrix]:
    """At `usual_price`, a candidate with no share_of_solution gives the intervals of FSRS."""
    model = problem.learner.model
    bounds = problem.bounds
    solved: dict[float, PolicyMatrix] = {}
    matrices = []
    for share_of_solution, horizon_days, tilt in candidates:
        if horizon_days not in solved:
            solved[horizon_days] = solve(problem.learner, SameKnowledge(horizon_days), bounds)
        matrix = solved[horizon_days]
        stability = of_stability(matrix.stabilities)
        # The best interval goes roughly with the root of 1 / price.
        stretch = np.sqrt(usual_price / matrix.prices)[:, None, None]
        present = stretch * model.days_until(stability, problem.baseline.retention)
        days = (
            np.maximum(present, 1) ** (1 - share_of_solution) * matrix.intervals**share_of_solution
        )
        days *= (np.maximum(matrix.stabilities, 1) / _USUAL_STABILITY) ** tilt
        shortest = bounds.whole_days(model.days_until(stability, bounds.ceiling))
        longest = bounds.whole_days(model.days_until(stability, bounds.floor))
        matrices.append(replace(matrix, intervals=clamp(days, shortest, longest)))
    return matrices
