"""Solves a goal's equation (see goal.py) on a grid, for any memory model.

Modified policy iteration: choose the best interval in every state, evaluate that choice
approximately, and repeat until one more choice changes no cost by over `TOLERANCE` of itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import UserError
from ..memory.arrays import Array, clamp
from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel, State, of_stability
from ..translation import _
from .goal import Goal
from .matrix import PolicyMatrix, locate

TOLERANCE = 2e-5
_MOST_ITERATIONS = 80
_CHOICES = 40
_SWEEPS = 3
_STRIDES = 6


@dataclass(frozen=True)
class Bounds:
    """The intervals that a policy may choose."""

    floor: float = 0.7  # retention
    ceiling: float = 0.99
    max_interval: int = MAX_INTERVAL

    def whole_days(self, days: Array) -> Array:
        return clamp(np.rint(days), 1, self.max_interval)

    def choices(self, model: MemoryModel, stability: Array) -> Array:
        shortest = self.whole_days(model.days_until(of_stability(stability), self.ceiling))
        longest = self.whole_days(model.days_until(of_stability(stability), self.floor))
        return np.rint(np.geomspace(shortest, longest, _CHOICES, axis=-1))


class _Problem:
    """Every choice's cost and transitions, as arrays over (difficulty, stability, choice)."""

    def __init__(self, learner: Learner, goal: Goal, days: Array) -> None:
        model = learner.solvable_model
        stabilities = goal.stability_grid()
        difficulties = model.difficulty_grid()
        self.shape = len(difficulties), len(stabilities)
        state = State(difficulties[:, None, None], stabilities[:, None])
        going = ~goal.is_finished(model.stability(state))
        recall = model.recall(state, days)
        survival = goal.survival(days) * going
        self.waiting = goal.waiting(model, state, days) * going
        self.answering = survival * learner.expected_seconds(recall)

        # Each branch leads to one row of difficulty-interpolated costs, then along that row.
        branches = learner.branches(state, recall)
        full = (*self.shape, days.shape[-1])
        self.chance = np.array([np.broadcast_to(b.chance * survival, full) for b in branches])
        next_difficulties, next_stabilities = zip(*(b.state for b in branches), strict=True)
        self.row, self.harder = locate([d.ravel() for d in next_difficulties], difficulties)
        logs = np.log([np.broadcast_to(stability, full) for stability in next_stabilities])
        column, stabler = locate(logs, np.log(stabilities))
        self.place = (
            column + np.arange(self.row.size).reshape(*self.row.shape, 1, 1) * self.shape[1]
        )
        self.chance_above = self.chance * stabler
        self.chance -= self.chance_above
        self.blend = np.zeros((self.row.size, self.shape[0]))
        self.blend[np.arange(self.row.size), self.row.ravel()] = 1 - self.harder.ravel()
        self.blend[np.arange(self.row.size), self.row.ravel() + 1] = self.harder.ravel()
        self.first_choice = np.arange(np.prod(self.shape)) * days.shape[-1]

    def improve(self, stage: Array, cost: Array) -> tuple[Array, Array]:
        """The best choice in each state, as a flat index, and its cost."""
        rows = (self.blend @ cost.reshape(self.shape)).ravel()
        total = stage + np.einsum("b...,b...", self.chance, rows.take(self.place))
        total += np.einsum("b...,b...", self.chance_above, rows[1:].take(self.place))
        best = self.first_choice + total.argmin(axis=-1).ravel()
        return best, total.take(best)

    def sweep(self, stage: Array, choice: Array) -> Callable[[Array], Array]:
        """The Bellman operator of one fixed choice."""
        place, below, above = (
            part.reshape(len(part), -1).take(choice, axis=1)
            for part in (self.place, self.chance, self.chance_above)
        )
        place = np.vstack([place, place + 1])
        chance = np.vstack([below, above])
        own = np.broadcast_to(stage, self.place.shape[1:]).take(choice)

        def apply(cost: Array) -> Array:
            rows = self.blend @ cost.reshape(self.shape)
            return own + np.einsum("bs,bs->s", chance, rows.take(place))

        return apply


def _evaluate(sweep: Callable[[Array], Array], cost: Array, sweeps: int) -> Array:
    """Sweeps, then extrapolates: cards stuck at high difficulty would need thousands of sweeps."""
    trail = [cost]
    for _stride in range(_STRIDES):
        for _sweep in range(sweeps):
            cost = sweep(cost)
        trail.append(cost)
    steps = np.diff(trail, axis=0)
    weights = np.linalg.lstsq(np.diff(steps, axis=0).T, steps[-1], rcond=1e-10)[0]
    return np.maximum(cost - weights @ steps[1:], 0)


def _iterate(problem: _Problem, price: float, cost: Array) -> tuple[Array, Array, int, float]:
    stage = price * problem.waiting + problem.answering
    for iteration in range(1, _MOST_ITERATIONS + 1):
        choice, improved = problem.improve(stage, cost)
        residual = float((np.abs(improved - cost) / (improved + 1)).max())
        if residual < TOLERANCE:
            return choice, improved, iteration, residual
        # A problem that is slow to settle earns more sweeps between two choices.
        cost = _evaluate(problem.sweep(stage, choice), improved, _SWEEPS + iteration**2 // 6)
    raise UserError(_("The solver did not converge. Check the costs and the memory parameters."))


def solve_among(
    learner: Learner, goal: Goal, days: Array, prices: Array, like: PolicyMatrix | None = None
) -> PolicyMatrix:
    """`days` holds the intervals on offer; it broadcasts to (difficulty, stability, choice)."""
    problem = _Problem(learner, goal, days)
    cost = np.zeros(np.prod(problem.shape))
    layers = []
    for layer, price in enumerate(prices):
        if like:
            cost = like.costs[layer].ravel() * price / like.prices[layer]
        layers.append(_iterate(problem, price, cost))
        # Prices rise in equal ratios, and so, nearly, do the costs.
        before = layers[max(len(layers) - 2, 0)][1]
        last = layers[-1][1]
        cost = last * (last + 1) / (before + 1)
    choices, costs, iterations, residuals = map(np.array, zip(*layers, strict=True))
    shape = (len(prices), *problem.shape)
    intervals = np.broadcast_to(days, problem.place.shape[1:]).take(choices).reshape(shape)
    return PolicyMatrix(
        prices=prices,
        difficulties=learner.solvable_model.difficulty_grid(),
        stabilities=goal.stability_grid(),
        intervals=intervals,
        costs=costs.reshape(shape),
        iterations=int(iterations.max()),
        residual=float(residuals.max()),
    )


def solve(
    learner: Learner, goal: Goal, bounds: Bounds = Bounds(), like: PolicyMatrix | None = None
) -> PolicyMatrix:
    """`like` solves a similar problem under the same goal, and gives a head start."""
    model = learner.model
    stabilities = goal.stability_grid()
    matrix = solve_among(
        learner, goal, bounds.choices(model, stabilities), goal.prices(learner), like
    )
    goal.check(learner, float(learner.first_shares @ matrix.cost(learner.first_states)))
    resting = goal.is_finished(stabilities) | goal.is_hopeless(learner, matrix.costs)
    rest = bounds.whole_days(model.days_until(of_stability(stabilities), goal.resting_retention))
    np.copyto(matrix.intervals, rest, where=resting)
    return matrix
