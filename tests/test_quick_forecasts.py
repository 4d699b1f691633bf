"""The forecast follows an edit from what was simulated ahead, and says what a full run would."""

from dataclasses import replace

import numpy as np
import pytest

from ssp_mmc.calibration.daily_life import DailyLife
from ssp_mmc.calibration.forecast import YearAhead
from ssp_mmc.calibration.price_curve import PriceCurve
from ssp_mmc.errors import CancelledError
from ssp_mmc.operations.look_ahead import estimate_before_vote, prepare_budget, prepare_slider
from ssp_mmc.operations.solve import measure_for_policy, policies_of, policy_of
from ssp_mmc.progress import cancelled_if


@pytest.fixture
def view(sample):
    sample.add_studied(900)
    sample.switch_on(keeps_up=True, new_per_day=5)
    return sample.view()


def with_settings(view, **changes):
    preset = view.busiest_preset()
    return replace(preset, settings=replace(preset.settings, **changes))


def without_simulating():
    """Any simulation inside this block raises."""
    return cancelled_if(lambda: True)


def test_a_cancelled_simulation_stops_and_can_be_run_again(view):
    policies_of(view, view.busiest_preset())
    moved = with_settings(view, balance=0.5)
    with pytest.raises(CancelledError), without_simulating():
        policies_of(view, moved)
    assert policy_of(view, moved).forecast.after.minutes > 0


def test_the_prepared_slider_needs_no_simulation_and_agrees_with_one(view):
    list(prepare_slider(view, view.busiest_preset()))
    with without_simulating():
        policies = [
            policy_of(view, with_settings(view, balance=notch / 10)) for notch in range(-10, 11)
        ]
    years = [policy.forecast.after for policy in policies]
    assert (np.diff([year.minutes for year in years[::2]]) > 0).all()
    assert (np.diff([year.knowledge for year in years[::2]]) > 0).all()

    for policy in policies[2::7]:
        life = DailyLife(
            policy.problem, measure_for_policy(view, view.busiest_preset(), policy).cards
        )
        direct = YearAhead.of(life.mean(policy.learner, policy.scheduler), life.days)
        assert policy.forecast.after.minutes == pytest.approx(direct.minutes, rel=0.04)
        assert 1 - policy.forecast.after.knowledge == pytest.approx(1 - direct.knowledge, rel=0.04)


def test_a_prepared_budget_needs_no_simulation_and_is_kept(view):
    usual = policy_of(view, view.busiest_preset()).forecast.after.minutes
    list(prepare_budget(view, view.busiest_preset()))
    for minutes in usual * np.array([1.2, 1.5, 2]):
        with without_simulating():
            forecast = policy_of(view, with_settings(view, minutes_per_day=minutes)).forecast
        assert 0.75 * minutes < forecast.after.minutes < 1.02 * minutes


def test_the_first_estimate_for_a_cost_is_near_the_vote(view):
    earlier = policies_of(view, view.busiest_preset())
    before = earlier.with_present_steps
    dearer = with_settings(view, failure_cost=5 * before.learner.failure_cost)
    estimate = estimate_before_vote(view, dearer, earlier, fewer_steps=False)
    estimated = estimate.with_present_steps.forecast.after
    voted = policy_of(view, dearer).forecast.after
    assert estimated.pass_rate > before.forecast.after.pass_rate
    assert estimated.pass_rate == pytest.approx(voted.pass_rate, abs=0.015)
    assert estimated.minutes == pytest.approx(voted.minutes, rel=0.08)
    assert estimate_before_vote(view, dearer, earlier, fewer_steps=False) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_curve_does_not_depend_on_the_order_of_the_questions(seed):
    def curve():
        def simulate(prices):
            return (np.log2(prices) + np.random.default_rng(0).random(len(prices)) / 10).tolist()

        return PriceCurve(3.0, simulate, lambda start, end, part: start + part * (end - start))

    prices = 3 * np.exp2(np.random.default_rng(seed).uniform(-11, 11, 30))
    forwards = list(map(curve().at, prices))
    assert forwards == list(map(curve().at, prices[::-1]))[::-1]
    assert forwards == pytest.approx(np.log2(prices) + 0.05, abs=0.05)
