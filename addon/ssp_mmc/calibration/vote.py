"""Lets the memory models choose how far to depart from the user's present scheduler."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from ..json_object import Json
from ..memory.arrays import Array, clamp
from ..policy.matrix import PolicyMatrix
from ..policy.solver import solve
from ..progress import report_progress
from ..simulation.cards import SimulatedCards
from .candidates import CANDIDATES, MOST_CAUTIOUS, Candidate, candidate_matrices
from .model_comparison import ModelComparison, SimulatedTotals, cautiously
from .price_search import USUAL_SLOPE, FoundPrice, find_price
from .problem import Problem

_FIRST_YEAR = 1 / 3  # its weight in a model's vote, beside the whole run
_AS_MUCH_FORGOTTEN = 0.01
_CLEAR_GAIN = 0.015  # of study time; about twice the simulation's error


@dataclass(frozen=True, kw_only=True)
class Choice:
    matrix: PolicyMatrix
    matched: FoundPrice  # at which no more is forgotten than today
    keeps_ankis_intervals: (
        bool  # Anki's intervals; the matrix imitates them, for a user who wants more
    )
    merit: float = 0.0  # the time that it saves, judged cautiously; 0 if a model dissents

    def to_json(self) -> Json:
        return {
            "matrix": self.matrix.to_json(),
            "matched": asdict(self.matched),
            "keeps_present": self.keeps_ankis_intervals,
            "merit": self.merit,
        }

    @staticmethod
    def from_json(stored: Json) -> "Choice":
        return Choice(
            matrix=PolicyMatrix.from_json(stored["matrix"]),
            matched=FoundPrice(**stored["matched"]),
            keeps_ankis_intervals=stored["keeps_present"],
            merit=stored["merit"],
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
    fewer = problem.with_fewer_steps()
    if not problem.goal.is_priced:
        return Vote(_as_solved(problem), _as_solved(fewer) if fewer else None)
    # Priorities come on top of the match: they must not tax the other cards.
    comparison = ModelComparison(problem, cards.with_priority(np.ones(cards.studied)))
    matrices = candidate_matrices(problem, CANDIDATES, comparison.usual_price)
    report_progress(0.2)
    winner, guess = _elect(problem, comparison, matrices)
    report_progress(0.55)
    candidate = winner or MOST_CAUTIOUS
    matrix = matrices[CANDIDATES.index(candidate)]
    kept = _matched(problem, comparison, matrix, guess=guess)
    if not (winner and kept.merit):
        kept = replace(kept, keeps_ankis_intervals=True, merit=0.0)
    report_progress(0.8)
    if not fewer:
        return Vote(kept, None)
    if fewer.learner.relearning_steps != problem.learner.relearning_steps:
        (matrix,) = candidate_matrices(fewer, [candidate], comparison.usual_price)
    choice = _matched(fewer, comparison, matrix, guess=kept.matched.price)
    if kept.keeps_ankis_intervals:
        results = comparison.run(
            fewer.learner, fewer.present_scheduler((1, 1)), copies=2
        ).of_copies(slice(None))
        (merit,) = _merit(comparison, results)
        if comparison.more_forgotten(results)[0] < _AS_MUCH_FORGOTTEN and merit >= choice.merit:
            choice = replace(choice, keeps_ankis_intervals=True, merit=float(merit))
    return Vote(kept, choice)


def _merit(comparison: ModelComparison, results: SimulatedTotals) -> Array:
    """For each copy."""
    saved = (1 - _FIRST_YEAR) * comparison.saved(results) + _FIRST_YEAR * comparison.saved_at_first(
        results
    )
    is_agreed = (saved.min(axis=0) > 0) & (saved.mean(axis=0) > _CLEAR_GAIN)
    return cautiously(saved, worst=np.min) * is_agreed


def _elect(
    problem: Problem, comparison: ModelComparison, matrices: list[PolicyMatrix]
) -> tuple[Candidate | None, float]:
    """The best of those that pay under every model, and about its price."""
    count = len(matrices)
    stacked = replace(matrices[0], intervals=np.concatenate([m.intervals for m in matrices]))
    prices = np.full(count, comparison.usual_price)
    for only_first in (True, False):
        scheduler = replace(problem.scheduler(stacked, prices), table=np.arange(count))
        results = comparison.run(problem.learner, scheduler, copies=count, only_first=only_first)
        prices = prices * np.exp(clamp(comparison.more_forgotten(results) / USUAL_SLOPE, -2, 2))
    merit = _merit(comparison, results)
    if not merit.any():
        return None, comparison.usual_price
    return CANDIDATES[merit.argmax()], prices[merit.argmax()]


def _matched(
    problem: Problem, comparison: ModelComparison, matrix: PolicyMatrix, *, guess: float
) -> Choice:
    runs = []

    def surplus(prices: Array) -> Array:
        scheduler = problem.scheduler(matrix, prices)
        runs.append(comparison.run(problem.learner, scheduler, copies=len(prices)))
        return -comparison.more_forgotten(runs[-1])

    matched = find_price(surplus, guess=guess, prices=matrix.prices)
    (merit,) = _merit(comparison, runs[-1].of_copies(slice(None)))
    return Choice(matrix=matrix, matched=matched, keeps_ankis_intervals=False, merit=float(merit))


def _as_solved(problem: Problem) -> Choice:
    matrix = solve(problem.learner, problem.goal, problem.bounds)
    return Choice(matrix=matrix, matched=FoundPrice(1.0, reached=True), keeps_ankis_intervals=False)
