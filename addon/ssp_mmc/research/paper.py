"""Recreates the learner, the goal and the cards of the SSP-MMC paper."""

import numpy as np

from ..memory.grades import GOOD
from ..memory.learner import FirstSight, Learner
from ..memory.models.exponential import STABILITY_PER_HALF_LIFE, Exponential
from ..memory.steps import NO_STEPS
from ..policy.goals.target import ReachTarget
from ..policy.solver import Bounds
from ..simulation.cards import SimulatedCards
from ..simulation.world import DailyLimits, World

PAPER_GOAL = ReachTarget(360 * STABILITY_PER_HALF_LIFE)
PAPER_BOUNDS = Bounds(floor=0.3)
PAPER_CARDS_TO_MASTER = 6000


def paper_learner() -> Learner:
    model = Exponential()
    states = zip(*model.first_sight(np.arange(1.0, 11)), strict=True)
    sights = tuple(FirstSight(0.1, 6.0, GOOD, NO_STEPS, (float(d), float(s))) for d, s in states)
    return Learner(
        model=model, first_sights=sights, pass_shares=(0, 1, 0), review_seconds=(9, 3, 3, 3)
    )


def paper_world() -> World:
    """Returns the paper's simulation, in which only the ten minutes a day limit new cards.

    No more than 100 new cards fit in ten minutes, so `per_day` never holds any back.
    """
    cards = SimulatedCards.of_new(100_000, per_day=100)
    return World(paper_learner(), cards, 1000, DailyLimits(minutes=10), retire_at=PAPER_GOAL.target)
