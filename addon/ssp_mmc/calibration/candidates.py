"""Builds the candidate policies among which the memory models vote."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..memory.arrays import clamp
from ..memory.model import state_with_stability
from ..policy.goals.knowledge import SameKnowledge
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve
from .problem import Problem

_USUAL_STABILITY = 30.0  # In days. The tilt has no effect at this stability.


class Candidate(NamedTuple):
    """A blend of Anki's intervals and the solver's.

    With k as `share_of_solution` and S as the stability, the interval is Anki's^(1 - k) x solved^k
    x (S / 30)^tilt.
    """

    share_of_solution: float
    horizon_days: float = 500  # The solver looks this far ahead.
    # A negative tilt shortens the intervals of the most stable cards, in case they do not last as
    # long as FSRS-6 says.
    tilt: float = 0.0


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
    """Returns a policy matrix for each candidate.

    At `usual_price`, a candidate whose `share_of_solution` is 0 gives the intervals of FSRS.
    """
    model = problem.learner.model
    bounds = problem.bounds
    solved: dict[float, PolicyMatrix] = {}
    matrices = []
    for share_of_solution, horizon_days, tilt in candidates:
        if horizon_days not in solved:
            solved[horizon_days] = solve(
                problem.solved_learner, SameKnowledge(horizon_days), bounds
            )
        matrix = solved[horizon_days]
        stability = state_with_stability(matrix.stabilities)
        # The best interval is roughly proportional to the square root of 1 / price.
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


def stacked(matrices: Sequence[PolicyMatrix]) -> PolicyMatrix:
    """Returns one matrix that has the intervals of each of these as a table."""
    return replace(matrices[0], intervals=np.concatenate([own.intervals for own in matrices]))
