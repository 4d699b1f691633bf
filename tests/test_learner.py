"""Measuring a learner, and calibrating a policy to them."""

import numpy as np
import pytest

from figures import later_time_errors
from sample_collection import Row, SampleCollection, learned
from ssp_mmc.calibration.calibrated_policy import calibrate
from ssp_mmc.calibration.forecast import Verdict, forecast
from ssp_mmc.calibration.problem import Baseline, Problem
from ssp_mmc.calibration.settings import Priority, Settings
from ssp_mmc.memory.answer_times import TimeSpread
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.revlog import RELEARN
from ssp_mmc.operations.solve import intervals_of, measure_preset, stored_policy
from ssp_mmc.simulation.scenarios import REFERENCE_CARDS


def measured(sample):
    view = sample.view()
    return measure_preset(view, view.presets[0]).learner


def test_no_history_gives_the_population(sample):
    learner = measured(sample)
    usual = graded_learner()
    assert learner.review_seconds == usual.review_seconds
    np.testing.assert_allclose(learner.first_states, usual.first_states)
    np.testing.assert_allclose(learner.first_shares, usual.first_shares)
    assert learner.new_card_cost == pytest.approx(usual.new_card_cost)


def test_costs_include_relearning_and_steps_are_counted(sample):
    relearning = [Row(20, 1, RELEARN, -600, taken_ms=4000), Row(20, 3, RELEARN, 1, taken_ms=3000)]
    history = [
        *learned(40),
        Row(30, 3, taken_ms=5000),
        Row(20, 1, interval=-600, taken_ms=12_000),
        *relearning,
    ]
    sample.add_many([(history, {})] * 1000)
    learner = measured(sample)
    assert learner.failure_cost == pytest.approx(19, rel=0.02)
    assert learner.review_seconds[2] == pytest.approx(5, rel=0.02)
    assert learner.relearning_steps == (1, 0, 1, 0)
    assert learner.pass_shares[1] > 0.98


def test_a_few_answers_move_the_costs_only_a_little(sample):
    sample.add([*learned(9), Row(5, 1, taken_ms=1000)])
    assert measured(sample).failure_cost > 0.85 * graded_learner().failure_cost


def test_lasting_pace_is_recovered(sample):
    rng = np.random.default_rng(1)
    paces = rng.lognormal(0, 0.55, 800)
    sample.add_many(
        [
            (
                [
                    Row(60 - 5 * n, taken_ms=int(8000 * pace * rng.lognormal(0, 0.4)))
                    for n in range(9)
                ],
                {},
            )
            for pace in paces
        ]
    )
    spread = measured(sample).spread
    assert (spread.lasting, spread.noise) == pytest.approx((0.55, 0.4), abs=0.04)


@pytest.mark.parametrize("log", ["long", "two-buttons", "short"])
def test_a_cards_own_times_predict_its_later_ones(real, log):
    per_card, by_preset = later_time_errors(SampleCollection(real(log)).col)
    assert per_card < by_preset


def predicted(settings=Settings(), baseline=Baseline(), learner=graded_learner()):
    return forecast(
        calibrate(Problem(learner, settings, baseline), REFERENCE_CARDS), REFERENCE_CARDS
    )


@pytest.mark.parametrize(
    "baseline", [Baseline(), Baseline(retention=0.95), Baseline(is_fsrs=False)]
)
@pytest.mark.parametrize("lasting", [0, 0.55])
def test_same_knowledge_in_less_time(baseline, lasting):
    found = predicted(baseline=baseline, learner=graded_learner(spread=TimeSpread(lasting)))
    assert abs(found.knowledge_gained) < 0.002
    assert found.verdict is Verdict.SAVES


def test_per_card_cost_adds_to_the_saving_and_can_be_switched_off():
    learner = graded_learner(spread=TimeSpread(0.55))
    on, off = (predicted(Settings(per_card_cost=flag), learner=learner) for flag in (True, False))
    assert on.time_saved > off.time_saved + 0.02


def test_the_control_trades_time_for_knowledge():
    less, same, more = (predicted(Settings(balance=value)).after.score for value in (-0.5, 0, 0.5))
    assert less.minutes < same.minutes < more.minutes
    assert less.knowledge < same.knowledge < more.knowledge


def test_says_when_it_cannot_match_or_cannot_beat():
    assert predicted(Settings(retention_ceiling=0.8)).verdict is Verdict.UNMATCHED
    assert (
        predicted(Settings(retention_floor=0.9, retention_ceiling=0.9)).verdict is Verdict.NO_BETTER
    )


def test_a_budget_sets_the_price_and_recommends_new_cards():
    tight, roomy = (predicted(Settings(minutes_per_day=minutes)) for minutes in (18, 30))
    assert tight.after.sustained_minutes == pytest.approx(18, rel=0.06)
    assert roomy.after.sustained_minutes == pytest.approx(30, rel=0.06)
    assert 0 < tight.fitting_new_per_day < roomy.fitting_new_per_day


def test_priority_shortens_or_lengthens_only_matching_cards(sample):
    cards = sample.add_many([([Row(5, interval=100)], {})] * 3)
    sample.col.set_user_flag_for_cards(1, cards[:1])
    sample.col.tags.bulk_add(cards[2:], "trivia")
    intervals = []
    for priorities in ((), (Priority("flag:1", 4), Priority("tag:trivia or flag:1", 0.25))):
        sample.switch_on(priorities=priorities)
        view = sample.view()
        intervals.append(intervals_of(view, view.all_cards.groups[0]).interval)
    plain, (important, usual, trivial) = intervals
    assert important < 0.8 * usual < usual == plain[1] < 0.8 * trivial


def test_the_policy_is_kept_until_the_history_has_grown(sample):
    sample.add_studied(300)
    sample.switch_on()
    sample.add_studied(5, seed=1)
    assert stored_policy(sample.view(), sample.view().presets[0])
    sample.add_studied(100, seed=2)
    assert stored_policy(sample.view(), sample.view().presets[0]) is None


def test_a_decks_own_retention_is_matched_separately(sample):
    deck = sample.col.decks.get(sample.col.decks.id("careful"))
    sample.col.decks.save(deck | {"desiredRetention": 95})
    usual, careful = (sample.add([Row(5, interval=100)], did=did) for did in (1, deck["id"]))
    sample.switch_on()
    sample.reschedule()
    assert sample.due(careful) < 0.7 * sample.due(usual)
