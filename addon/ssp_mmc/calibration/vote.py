"""Lets the memory models choose how far to depart from the user's present scheduler."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from ..json_object import Json
from ..memory.arrays import Array, clamp
from ..policy.goals.knowledge import SameKnowledge
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve
from ..progress import report_progress
from ..simulation.cards import SimulatedCards
from .candidates import CANDIDATES, MOST_CAUTIOUS, Candidate, candidate_matrices, stacked
from .model_comparison import ModelComparison, SimulatedTotals, between_mean_and_worst
from .price_search import USUAL_SLOPE, FoundPrice, find_price
from .problem import Problem

# The first year has this weight in a model's vote. The whole run has the rest.
_FIRST_YEAR_WEIGHT = 1 / 3
_AS_MUCH_FORGOTTEN = 0.01  # Forgetting up to this share more still counts as a match.
# A candidate must save this share of study time, which is about twice the simulation's error.
_CLEAR_GAIN = 0.015


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The outcome of the vote for one set of learning steps."""

    matrix: PolicyMatrix
    matched: FoundPrice  # At this price, no more is forgotten than under the present scheduler.
    # If Anki's intervals stay, the matrix imitates them, for a user whose settings ask for
    # something that Anki cannot do.
    keeps_ankis_intervals: bool
    merit: float = 0.0  # This is a cautious estimate of the share of time saved. See `_merit`.
    # The matrix was made from this candidate, at this usual price. See `candidates.py`.
    origin: tuple[Candidate, float] | None = None

    def to_json(self) -> Json:
        return {
            "matrix": self.matrix.to_json(),
            "matched": asdict(self.matched),
            "keeps_present": self.keeps_ankis_intervals,
            "merit": self.merit,
            "origin": self.origin,
        }

    @staticmethod
    def from_json(stored: Json) -> "Choice":
        origin = stored["origin"]
        return Choice(
            matrix=PolicyMatrix.from_json(stored["matrix"]),
            matched=FoundPrice(**stored["matched"]),
            keeps_ankis_intervals=stored["keeps_present"],
            merit=stored["merit"],
            origin=origin and (Candidate(*origin[0]), origin[1]),
        )


class Vote(NamedTuple):
    with_present_steps: Choice
    with_fewer_steps: Choice | None

    def to_json(self) -> list[Json | None]:
        return [choice.to_json() if choice else None for choice in self]

    @staticmethod
    def from_json(stored: list[Json]) -> "Vote":
        present, fewer = stored
        return Vote(Choice.from_json(present), Choice.from_json(fewer) if fewer else None)


def hold_vote(problem: Problem, cards: SimulatedCards) -> Vote:
    """Returns the best policy for the present learning steps, and for fewer steps if possible."""
    if problem.waits_for_meaning_of_hard:
        return Vote(_without_vote(problem), None)

    fewer = problem.with_fewer_steps()
    if not problem.goal.is_priced:
        return Vote(_as_solved(problem), _as_solved(fewer) if fewer else None)
    # The vote ignores priorities, so that favouring some cards does not come at the expense of the
    # others.
    comparison = ModelComparison(
        problem, problem.world(cards.with_priority(np.ones(cards.studied)))
    )
    matrices = candidate_matrices(problem, CANDIDATES, comparison.usual_price)
    report_progress(0.2)
    winner, guess = _elect(problem, comparison, matrices)
    report_progress(0.55)
    candidate = winner or MOST_CAUTIOUS
    matrix = matrices[CANDIDATES.index(candidate)]
    origin = candidate, comparison.usual_price
    kept = replace(_matched(problem, comparison, matrix, guess=guess), origin=origin)
    if not (winner and kept.merit):
        kept = replace(kept, keeps_ankis_intervals=True, merit=0.0)
    report_progress(0.8)
    if not fewer:
        return Vote(kept, None)
    if fewer.learner.relearning_steps != problem.learner.relearning_steps:
        (matrix,) = candidate_matrices(fewer, [candidate], comparison.usual_price)
    choice = replace(_matched(fewer, comparison, matrix, guess=kept.matched.price), origin=origin)
    # If Anki's intervals won with the present steps, try them with fewer steps too.
    if kept.keeps_ankis_intervals:
        results = comparison.run(
            fewer.learner, fewer.present_scheduler((1, 1)), copies=2
        ).of_copies(slice(None))
        (merit,) = _merit(comparison, results)
        if comparison.more_forgotten(results)[0] < _AS_MUCH_FORGOTTEN and merit >= choice.merit:
            choice = replace(choice, keeps_ankis_intervals=True, merit=float(merit))
    return Vote(kept, choice)


def _merit(comparison: ModelComparison, results: SimulatedTotals) -> Array:
    """Returns, for each copy, a cautious estimate of the share of study time that is saved.

    The merit is 0 unless every model finds a saving and the mean saving is clear.
    """
    saved = (1 - _FIRST_YEAR_WEIGHT) * comparison.saved(
        results
    ) + _FIRST_YEAR_WEIGHT * comparison.saved_in_first_year(results)
    is_agreed = (saved.min(axis=0) > 0) & (saved.mean(axis=0) > _CLEAR_GAIN)
    return between_mean_and_worst(saved, worst=np.min) * is_agreed


def _elect(
    problem: Problem, comparison: ModelComparison, matrices: list[PolicyMatrix]
) -> tuple[Candidate | None, float]:
    """Returns the best candidate that saves time under every model, and a guess at its price.

    The candidate is None if none qualifies.
    """
    count = len(matrices)
    tables = stacked(matrices)
    prices = np.full(count, comparison.usual_price)
    # A quick run under the planning model corrects the prices before all of the models run.
    for only_first in (True, False):
        scheduler = replace(problem.scheduler(tables, prices), table=np.arange(count))
        results = comparison.run(problem.learner, scheduler, copies=count, only_first=only_first)
        prices = prices * np.exp(clamp(comparison.more_forgotten(results) / USUAL_SLOPE, -2, 2))
    merit = _merit(comparison, results)
    if not merit.any():
        return None, comparison.usual_price
    return CANDIDATES[merit.argmax()], prices[merit.argmax()]


def _matched(
    problem: Problem, comparison: ModelComparison, matrix: PolicyMatrix, *, guess: float
) -> Choice:
    """Returns this matrix with the price at which no more is forgotten than at present."""
    runs = []

    def surplus(prices: Array) -> Array:
        scheduler = problem.scheduler(matrix, prices)
        runs.append(comparison.run(problem.learner, scheduler, copies=len(prices)))
        return -comparison.more_forgotten(runs[-1])

    matched = find_price(surplus, guess=guess, prices=matrix.prices)
    (merit,) = _merit(comparison, runs[-1].of_copies(slice(None)))
    return Choice(matrix=matrix, matched=matched, keeps_ankis_intervals=False, merit=float(merit))


def _as_solved(problem: Problem) -> Choice:
    """Returns the solver's own policy, for a goal that has no price and so needs no vote."""
    matrix = solve(problem.solved_learner, problem.goal, problem.bounds)
    return Choice(matrix=matrix, matched=FoundPrice(1.0, reached=True), keeps_ankis_intervals=False)


def _without_vote(problem: Problem) -> Choice:
    """Keeps Anki's intervals. The matrix serves only to put prices on cards."""
    matrix = solve(problem.solved_learner, SameKnowledge(), problem.bounds)
    price = FoundPrice(float(np.median(matrix.prices)), reached=True)
    return Choice(matrix=matrix, matched=price, keeps_ankis_intervals=True)
