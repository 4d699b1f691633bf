from dataclasses import replace

import numpy as np
import pytest

from bundle_policies import solve_default
from ssp_mmc.calibration.bundled import bundled_policy
from ssp_mmc.calibration.problem import Baseline
from ssp_mmc.errors import UserError
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.model import State, state_with_stability
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS, Fsrs6
from ssp_mmc.policy.goals import GOALS
from ssp_mmc.policy.goals.knowledge import SameKnowledge
from ssp_mmc.policy.goals.target import ReachTarget
from ssp_mmc.policy.solver import TOLERANCE, Bounds, solve
from ssp_mmc.research.paper import PAPER_BOUNDS, PAPER_GOAL, paper_learner
from ssp_mmc.schedulers.ssp_mmc import SspMmc
from ssp_mmc.settings import Settings
from ssp_mmc.simulation.cards import SimulatedCards
from ssp_mmc.simulation.outcome import simulate
from ssp_mmc.simulation.world import World


def test_costs_are_those_of_the_papers_solver():
    learner = paper_learner()
    costs = solve(learner, PAPER_GOAL, PAPER_BOUNDS).cost(learner.first_states)
    np.testing.assert_allclose(
        costs, [15.6, 20.8, 24.9, 29.2, 33.0, 37.2, 40.7, 45.0, 47.9, 51.5], rtol=0.03
    )


@pytest.mark.parametrize(
    ("learner", "goal", "bounds"),
    [(paper_learner(), PAPER_GOAL, PAPER_BOUNDS), (graded_learner(), ReachTarget(365), Bounds())],
)
def test_following_the_policy_costs_what_the_matrix_says(learner, goal, bounds):
    matrix = solve(learner, goal, bounds)
    world = World(
        learner, SimulatedCards.of_new(20_000, per_day=20_000), 30_000, retire_at=goal.target
    )
    spent = (
        simulate(world, SspMmc(model=learner.model, matrix=matrix)).daily_minutes.sum()
        * 60
        / 20_000
    )
    spent -= learner.new_card_cost
    assert spent == pytest.approx(
        learner.first_shares @ matrix.cost(learner.first_states), rel=0.02
    )


def test_every_real_learner_converges_or_hears_of_the_target(learners):
    for learner in learners:
        assert solve(learner, SameKnowledge()).residual < TOLERANCE
        try:
            assert solve(learner, ReachTarget(365)).residual < TOLERANCE
        except UserError as error:
            assert "365 days is unreachable" in str(error)


def test_stability_that_levels_off_is_named():
    w = list(DEFAULT_PARAMETERS)
    w[8:11] = 0.1, 0.8, 0.1
    with pytest.raises(UserError, match="365 days is unreachable"):
        solve(graded_learner(Fsrs6(tuple(w))), ReachTarget(365))


@pytest.mark.parametrize("seed", range(5))
def test_intervals_keep_within_bounds_and_shorten_as_the_price_rises(seed):
    rng = np.random.default_rng(seed)
    model = Fsrs6(tuple(np.array(DEFAULT_PARAMETERS) * rng.uniform(0.8, 1.2, 21)))
    bounds = Bounds(
        rng.uniform(0.6, 0.8), rng.uniform(0.9, 0.99), int(rng.choice([30, 365, 36500]))
    )
    matrix = solve(graded_learner(model), SameKnowledge(), bounds)
    shortest, longest = (
        bounds.whole_days(model.days_until(state_with_stability(matrix.stabilities), r))
        for r in (bounds.ceiling, bounds.floor)
    )
    assert ((shortest <= matrix.intervals) & (matrix.intervals <= longest)).all()
    assert (np.diff(np.log(matrix.intervals).mean(axis=(1, 2))) <= 0.01).all()
    assert (np.diff(matrix.costs, axis=0) > 0).all()


def test_a_card_that_takes_twice_as_long_is_a_look_up_at_half_the_price():
    usual = graded_learner()
    slow = usual.with_costs(success=2 * usual.success_cost, failure=2 * usual.failure_cost)
    state = State(np.linspace(1, 10, 50), np.geomspace(1, 1000, 50))
    np.testing.assert_allclose(
        solve(slow, SameKnowledge()).interval(state, 1.0),
        solve(usual, SameKnowledge()).interval(state, 0.5),
    )


def test_mastered_cards_rest_at_the_presets_retention_or_retire():
    policy = bundled_policy(Settings(goal="target"), Baseline())
    mastered = State(np.array([5.0]), np.array([1000.0]))
    assert policy.interval(mastered) == pytest.approx(1000, abs=1)
    retiring = replace(policy.problem, settings=Settings(goal="target", retire_mastered=True))
    assert replace(policy, problem=retiring).interval(mastered) == 36500


@pytest.mark.parametrize("goal", GOALS)
def test_bundled_matrix_is_current(goal):
    """If this fails, run `python3 tools/run.py bundle_policies`."""
    bundled = bundled_policy(Settings(goal=goal), Baseline())
    fresh = solve_default(goal).with_present_steps
    # Another processor may round a tie the other way.
    assert np.isclose(bundled.matrix.intervals, fresh.matrix.intervals, rtol=1e-4).mean() > 0.998
    np.testing.assert_allclose(bundled.matrix.costs, fresh.matrix.costs, rtol=1e-3)
    assert bundled.chosen.price == pytest.approx(fresh.chosen.price, rel=0.03)
    assert bundled.learner.review_seconds == fresh.learner.review_seconds


def test_nothing_is_bundled_for_other_settings():
    assert bundled_policy(Settings(success_cost=3), Baseline()) is None
    assert bundled_policy(Settings(), Baseline(retention=0.8)) is None
