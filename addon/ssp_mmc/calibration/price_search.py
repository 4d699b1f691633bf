"""Finds the price of forgetting at which the learner knows, or spends, a given amount."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..simulation.by_memory import SspMmc
from ..simulation.cards import SimulatedCards
from ..simulation.outcome import Outcome, Score
from ..simulation.simulator import simulate
from ..simulation.world import World

SAMPLE = 2500  # cards; simulated knowledge is then within about 0.1%
_KNOWLEDGE_TOLERANCE = 0.001
_MINUTES_TOLERANCE = 0.02
_MOST_RUNS = 7
_USUAL_SLOPE = 0.4  # of either measure's logarithm against that of the price


@dataclass(frozen=True)
class FoundPrice:
    price: float
    reached: bool  # False if the retention floor or ceiling is in the way


def match_knowledge(
    world: World, ours: SspMmc, target: Score, guess: float | None = None
) -> FoundPrice:
    forgotten = max(target.forgotten, 1e-9)
    # Along the trade-off, a forgotten card-day is worth about what the study per such day costs.
    guess = guess or 60 * target.minutes / forgotten
    tolerance = _KNOWLEDGE_TOLERANCE * target.knowledge / forgotten
    return _search(
        world, ours, guess, lambda got: _log_ratio(forgotten, got.score.forgotten), tolerance
    )


def match_minutes(world: World, ours: SspMmc, minutes: float) -> FoundPrice:
    return _search(
        world,
        ours,
        ours.price,
        lambda got: _log_ratio(got.sustained_minutes, minutes),
        _MINUTES_TOLERANCE,
    )


def new_cards_that_fit(world: World, ours: SspMmc, minutes: float) -> int:
    """New cards a day that keep the days within these minutes, at this price."""
    studied = replace(world.cards, new_cards=0)
    upkeep = simulate(replace(world, cards=studied), ours).sustained_minutes if studied.size else 0
    one_a_day = SimulatedCards.of_new(world.days, per_day=1).resampled(SAMPLE // 2)
    each = simulate(replace(world, cards=one_a_day), ours).sustained_minutes
    return max(int((minutes - upkeep) / each), 0)


def _log_ratio(above: float, below: float) -> float:
    return float(np.log(max(above, 1e-9) / max(below, 1e-9)))


def _search(
    world: World, ours: SspMmc, guess: float, excess: Callable[[Outcome], float], tolerance: float
) -> FoundPrice:
    """Secant steps on `excess`, which rises with the price and is nearly linear in its log."""
    cheapest, dearest = low, high = np.log(ours.matrix.prices[[0, -1]])
    place = np.clip(np.log(max(guess, 1e-9)), low, high)
    slope = _USUAL_SLOPE
    tried: list[tuple[float, float]] = []
    for _ in range(_MOST_RUNS):
        error = excess(simulate(world, replace(ours, price=float(np.exp(place)))))
        if tried and error == tried[-1][0]:  # the bounds leave the price no say
            break
        if tried and abs(place - tried[-1][1]) > 0.05:
            slope = np.clip((error - tried[-1][0]) / (place - tried[-1][1]), 0.01, 1)
        tried.append((error, place))
        low, high = (low, place) if error > 0 else (place, high)
        place = np.clip(place - np.clip(error / slope, -3, 3), cheapest, dearest)
        if abs(error) < tolerance:
            return FoundPrice(float(np.exp(np.clip(place, low, high))), reached=True)
        if low == high:
            break
        if not low <= place <= high:
            place = (low + high) / 2
    error, place = min(tried, key=lambda run: abs(run[0]))
    return FoundPrice(float(np.exp(place)), reached=bool(abs(error) < 3 * tolerance))
