"""Measuring a learner."""

import numpy as np
import pytest

from figures import later_time_errors
from sample_collection import Row, SampleCollection, learned
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.revlog import RELEARN
from ssp_mmc.operations.solve import intervals_of, measure_preset
from ssp_mmc.settings import Priority


def measured(sample):
    view = sample.view()
    return measure_preset(view, view.presets[0]).problem(view.presets[0]).learner


def test_no_history_gives_the_population(sample):
    learner = measured(sample)
    usual = graded_learner()
    assert learner.review_seconds == pytest.approx(usual.review_seconds, rel=0.1)
    assert learner.pass_shares == pytest.approx(usual.pass_shares)
    assert learner.new_card_cost == pytest.approx(usual.new_card_cost, rel=0.1)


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
    steps = {step.grade: step.times for step in learner.relearning_steps}
    assert steps == pytest.approx({1: 1, 3: 1}, abs=0.05)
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


def test_a_decks_own_retention_is_matched_separately(sample):
    deck = sample.col.decks.get(sample.col.decks.id("careful"))
    sample.col.decks.save(deck | {"desiredRetention": 95})
    usual, careful = (sample.add([Row(5, interval=100)], did=did) for did in (1, deck["id"]))
    sample.switch_on()
    sample.reschedule()
    assert sample.due(careful) < 0.7 * sample.due(usual)
