"""Solves a goal's equation (see goal.py) on a grid, for any `SolvableModel`.

The method is modified policy iteration. It chooses the best interval in every state, evaluates
those choices approximately, and repeats. It stops when choosing again changes no cost by more than
the fraction `TOLERANCE`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import UserError
from ..memory.arrays import Array, clamp
from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel, State, state_with_stability
from ..translation import _
from .goal import Goal
from .matrix import Axis, PolicyMatrix

TOLERANCE = 2e-5
_MOST_ITERATIONS = 80
_CHOICES = 40
_SWEEPS = 3
_STRIDES = 6


@dataclass(frozen=True)
class Bounds:
    """Limits the intervals that a policy may choose."""

    floor: float = 0.7  # The floor and the ceiling are retentions.
    ceiling: float = 0.99
    max_interval: int = MAX_INTERVAL

    def whole_days(self, days: Array) -> Array:
        return clamp(np.rint(days), 1, self.max_interval)

    def choices(self, model: MemoryModel, stability: Array) -> Array:
        shortest = self.whole_days(model.days_until(state_with_stability(stability), self.ceiling))
        longest = self.whole_days(model.days_until(state_with_stability(stability), self.floor))
        return np.rint(np.geomspace(shortest, longest, _CHOICES, axis=-1))


class _Problem:
    """Holds each choice's cost and transitions, in arrays over (difficulty, stability, choice)."""

    def __init__(self, learner: Learner, goal: Goal, days: Array) -> None:
        model = learner.solvable_model
        stabilities = goal.stability_grid()
        difficulties = model.difficulty_grid()
        self.shape = len(difficulties), len(stabilities)
        state = State(difficulties[:, None, None], stabilities[:, None])
        is_unfinished = ~goal.is_finished(model.stability(state))
        recall = model.recall(state, days)
        survival = goal.survival(days) * is_unfinished
        self.waiting = goal.waiting(model, state, days) * is_unfinished
        self.answering = survival * learner.expected_seconds(recall)

        # The cost after a review is interpolated in two stages. First, `blend` interpolates between
        # difficulties, which gives a row of costs for each branch and difficulty. Then `place` and
        # `place + 1` pick the two nearest stabilities in that row, which are weighted by `chance`
        # and `chance_above`.
        branches = learner.branches(state, recall)
        full = (*self.shape, days.shape[-1])
        self.chance = np.array([np.broadcast_to(b.chance * survival, full) for b in branches])
        next_difficulties, next_stabilities = zip(*(b.state for b in branches), strict=True)
        by_branch = np.array([difficulty.ravel() for difficulty in next_difficulties])
        self.row, self.harder = Axis(difficulties).locate(by_branch)
        logs = np.log([np.broadcast_to(stability, full) for stability in next_stabilities])
        column, stabler = Axis(np.log(stabilities)).locate(logs)
        self.place = (
            column + np.arange(self.row.size).reshape(*self.row.shape, 1, 1) * self.shape[1]
        )
        self.chance_above = self.chance * stabler
        self.chance -= self.chance_above
        self.blend = np.zeros((self.row.size, self.shape[0]))
        self.blend[np.arange(self.row.size), self.row.ravel()] = 1 - self.harder.ravel()
        self.blend[np.arange(self.row.size), self.row.ravel() + 1] = self.harder.ravel()
        self.first_choice = np.arange(np.prod(self.shape)) * days.shape[-1]

    def cost_of_choices(self, stage_cost: Array, cost: Array) -> Array:
        """Returns what each choice costs in each state, if `cost` holds after the review."""
        rows = (self.blend @ cost.reshape(self.shape)).ravel()
        total = stage_cost + np.einsum("b...,b...", self.chance, rows.take(self.place))
        total += np.einsum("b...,b...", self.chance_above, rows[1:].take(self.place))
        return total

    def improve(self, stage_cost: Array, cost: Array) -> tuple[Array, Array]:
        """Returns the best choice in each state, as a flat index, and the cost of that choice."""
        total = self.cost_of_choices(stage_cost, cost)
        best = self.first_choice + total.argmin(axis=-1).ravel()
        return best, total.take(best)

    def sweep(self, stage_cost: Array, choice: Array) -> Callable[[Array], Array]:
        """Returns the Bellman operator of the policy that makes the given choice in each state."""
        place, below, above = (
            part.reshape(len(part), -1).take(choice, axis=1)
            for part in (self.place, self.chance, self.chance_above)
        )
        place = np.vstack([place, place + 1])
        chance = np.vstack([below, above])
        own = np.broadcast_to(stage_cost, self.place.shape[1:]).take(choice)

        def apply(cost: Array) -> Array:
            rows = self.blend @ cost.reshape(self.shape)
            return own + np.einsum("bs,bs->s", chance, rows.take(place))

        return apply


def _evaluate(sweep: Callable[[Array], Array], cost: Array, sweeps: int) -> Array:
    """Estimates a policy's costs by sweeping a few times and extrapolating to the limit.

    Without extrapolation, cards that are stuck at a high difficulty would need thousands of sweeps.
    """
    trail = [cost]
    for _stride in range(_STRIDES):
        for _sweep in range(sweeps):
            cost = sweep(cost)
        trail.append(cost)
    steps = np.diff(trail, axis=0)
    weights = np.linalg.lstsq(np.diff(steps, axis=0).T, steps[-1], rcond=1e-10)[0]
    return np.maximum(cost - weights @ steps[1:], 0)


def _iterate(problem: _Problem, price: float, cost: Array) -> tuple[Array, Array, int, float]:
    stage_cost = price * problem.waiting + problem.answering
    for iteration in range(1, _MOST_ITERATIONS + 1):
        choice, improved = problem.improve(stage_cost, cost)
        residual = float((np.abs(improved - cost) / (improved + 1)).max())
        if residual < TOLERANCE:
            return choice, improved, iteration, residual
        # The longer a problem takes to converge, the more sweeps each evaluation gets.
        cost = _evaluate(problem.sweep(stage_cost, choice), improved, _SWEEPS + iteration**2 // 6)
    raise UserError(
        _(
            "No intervals could be found for these settings. Check the costs and the FSRS "
            "parameters."
        )
    )


def solve_among(
    learner: Learner, goal: Goal, days: Array, prices: Array, like: PolicyMatrix | None = None
) -> PolicyMatrix:
    """Solves the goal at each price, choosing only among the intervals in `days`.

    `days` must broadcast to (difficulty, stability, choice).
    """
    problem = _Problem(learner, goal, days)
    cost = np.zeros(np.prod(problem.shape))
    layers = []
    for layer, price in enumerate(prices):
        if like:
            cost = like.costs[layer].ravel() * price / like.prices[layer]
        layers.append(_iterate(problem, price, cost))
        # Prices rise in equal ratios and costs nearly do, which gives a first guess for the next
        # price.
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
    """Returns the best policy within the bounds.

    `like` is the solution of a similar problem under the same goal. Its costs are used as a first
    guess, which saves iterations.
    """
    model = learner.model
    stabilities = goal.stability_grid()
    matrix = solve_among(
        learner, goal, bounds.choices(model, stabilities), goal.prices(learner), like
    )
    goal.check(learner, float(learner.first_shares @ matrix.cost(learner.first_states)))
    resting = goal.is_finished(stabilities) | goal.is_hopeless(learner, matrix.costs)
    rest = bounds.whole_days(
        model.days_until(state_with_stability(stabilities), goal.resting_retention)
    )
    np.copyto(matrix.intervals, rest, where=resting)
    return matrix


def costs_of_reviewing(learner: Learner, goal: Goal, matrix: PolicyMatrix, days: Array) -> Array:
    """Returns the cost of reviewing after each of `days`, and following the policy from then on.

    The result has the axes (price, difficulty, stability, day). It leaves out the wait before the
    review, and is not discounted for that wait.
    """
    problem = _Problem(learner, goal, days)
    discounted = [problem.cost_of_choices(problem.answering, cost) for cost in matrix.costs]
    return np.array(discounted) / goal.survival(days)
