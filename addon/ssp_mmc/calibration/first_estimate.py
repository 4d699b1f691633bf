"""Estimates quickly how a forecast changes with the answer costs or the bounds on retention.

A change to these needs a new vote, which takes seconds. Until it is over, we assume that the same
candidate wins, and that every model's year changes by as much as the planning model's.
"""

from dataclasses import replace

import numpy as np

from ..settings import Settings
from ..simulation.cards import SimulatedCards
from ..simulation.totals import WHOLE_RUN
from .calibrated_policy import CalibratedPolicy, scheduler_at
from .candidates import candidate_matrices, stacked
from .forecast import YearAhead
from .model_comparison import ModelRuns
from .price_search import USUAL_SLOPE

_TABLES = np.array([0, 0, 1, 1])  # Two copies have the old intervals, and two have the new ones.
_OLD, _NEW = slice(2), slice(2, None)


def can_estimate(earlier: CalibratedPolicy, settings: Settings) -> bool:
    before = earlier.problem.settings
    otherwise = replace(
        settings,
        success_cost=before.success_cost,
        failure_cost=before.failure_cost,
        retention_floor=before.retention_floor,
        retention_ceiling=before.retention_ceiling,
    )
    is_same_otherwise = otherwise.policy_inputs() == before.policy_inputs()
    return is_same_otherwise and bool(earlier.choice.origin) and not settings.has_budget


def first_estimate(
    earlier: CalibratedPolicy, settings: Settings, cards: SimulatedCards
) -> CalibratedPolicy:
    """Returns the earlier policy with an estimated forecast. It is for display only."""
    assert earlier.choice.origin
    if earlier.scheduler.is_ankis:
        return earlier
    problem = replace(earlier.problem, settings=settings)
    candidate, usual_price = earlier.choice.origin
    (matrix,) = candidate_matrices(problem, [candidate], usual_price)
    both = stacked([earlier.matrix, matrix])
    scheduler = scheduler_at(problem, replace(earlier.choice, matrix=both), earlier.chosen.price)
    scheduler = replace(scheduler, table=_TABLES)

    # The new intervals get the price at which they forget as much as the old ones.
    ideal = ModelRuns(problem, problem.world(cards))
    results = ideal.run(problem.learner, scheduler, copies=len(_TABLES), only_first=True)
    forgotten = results.forgotten_days[0, :, WHOLE_RUN]
    ratio = (forgotten[_NEW].mean() / forgotten[_OLD].mean()) ** (1 / USUAL_SLOPE)
    scheduler = replace(scheduler, price=earlier.chosen.price * ratio**_TABLES)

    life = ModelRuns(problem, problem.coming_year(cards))
    results = life.run(problem.learner, scheduler, copies=len(_TABLES), only_first=True)
    old, new = (YearAhead.of(results.of_copies(copies), life.days) for copies in (_OLD, _NEW))
    after = earlier.forecast.after.changed_like(old, new)
    return replace(earlier, forecast=replace(earlier.forecast, after=after))
