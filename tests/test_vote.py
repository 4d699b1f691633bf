"""The vote, its promise, and the forecast that goes with it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from anki.collection import Collection

from anki_optimizer import held_out_losses, optimize
from real_anki import LOGS
from sample_collection import SampleCollection, learned
from ssp_mmc.calibration.calibrate import calibrate
from ssp_mmc.calibration.forecast import Verdict
from ssp_mmc.calibration.model_comparison import ModelComparison
from ssp_mmc.calibration.problem import THREE_YEARS, Baseline, Problem
from ssp_mmc.calibration.vote import hold_vote
from ssp_mmc.memory.answer_times import TimeSpread
from ssp_mmc.memory.fitting import TrainingLog, fit
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS, Fsrs6, complete_parameters
from ssp_mmc.memory.models.fsrs7 import Fsrs7
from ssp_mmc.memory.models.sbd import Sbd
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.operations.demo import add_sample_cards
from ssp_mmc.operations.solve import intervals_of, policies_of, stored_policies
from ssp_mmc.operations.states import card_states
from ssp_mmc.report.forecast_view import forecast_section, headline
from ssp_mmc.report.page import as_text
from ssp_mmc.settings import Settings
from ssp_mmc.simulation.cards import REFERENCE_CARDS
from ssp_mmc.simulation.totals import FIRST_YEAR, simulate_copies

pytestmark = pytest.mark.every_model

CRITICS = (Fsrs7(), Sbd())


def policy_for(settings=Settings(), baseline=Baseline(), learner=graded_learner(), other_models=()):
    problem = Problem(learner, settings, baseline, other_models=other_models, days=THREE_YEARS)
    return calibrate(problem, REFERENCE_CARDS).with_present_steps


def policies_in(sample):
    view = sample.view()
    return policies_of(view, view.presets[0])


@pytest.mark.parametrize(
    "baseline", [Baseline(), Baseline(retention=0.95), Baseline(is_fsrs=False)]
)
@pytest.mark.parametrize("lasting", [0, 0.55])
def test_no_more_is_forgotten_in_the_first_year_or_later(baseline, lasting):
    learner = graded_learner(spread=TimeSpread(lasting))
    policy = policy_for(baseline=baseline, learner=learner, other_models=CRITICS)
    world = replace(policy.problem.world(REFERENCE_CARDS), seed=7)
    ours, ankis = (
        np.array(
            [
                np.diff(
                    simulate_copies(world.under(model), scheduler, 1).forgotten_days[
                        0, FIRST_YEAR:
                    ],
                    prepend=0,
                )
                for model in policy.problem.voters
            ]
        )
        for scheduler in (policy.scheduler, policy.problem.present_scheduler())
    )
    assert ((ours / ankis).mean(axis=0) < 1.015).all()
    assert policy.verdict is Verdict.SAVES
    assert len(policy.forecast.saved) == 3


def test_where_a_model_dissents_ankis_intervals_stay(sample, monkeypatch):
    monkeypatch.setattr("ssp_mmc.calibration.calibrate.hold_vote", hold_vote)
    monkeypatch.setattr("ssp_mmc.cards.measurement.calibrate", calibrate)
    dissent = np.array([[1], [1], [-1]])
    saved = ModelComparison.saved
    monkeypatch.setattr(
        ModelComparison, "saved", lambda *given: dissent * (0.3 + abs(saved(*given)))
    )
    cards = sample.add_studied(150)
    sample.switch_on(on_phones=True)
    sample.update_phones()
    assert "so they stay" in headline(policies_in(sample).with_present_steps)
    assert sample.reschedule().is_empty
    ours, ankis = sample.buttons(cards[0]), sample.col._backend.get_scheduling_states(cards[0])
    for name in ("again", "hard", "good", "easy"):
        assert getattr(ours, name).normal == getattr(ankis, name).normal
    assert sample.script() == ""


def test_per_card_cost_adds_to_the_saving_and_can_be_switched_off():
    learner = graded_learner(spread=TimeSpread(0.55))
    on, off = (policy_for(Settings(per_card_cost=flag), learner=learner) for flag in (True, False))
    assert on.forecast.saved[0] > off.forecast.saved[0] + 0.01


def test_the_slider_trades_time_for_knowledge():
    less, same, more = (
        policy_for(Settings(balance=value)).forecast.after for value in (-0.5, 0, 0.5)
    )
    assert less.minutes < same.minutes < more.minutes
    assert less.knowledge < same.knowledge < more.knowledge


def test_says_when_it_cannot_match_or_cannot_beat():
    assert policy_for(Settings(retention_ceiling=0.8)).verdict is Verdict.UNMATCHED
    assert (
        policy_for(Settings(retention_floor=0.9, retention_ceiling=0.9)).verdict
        is Verdict.NO_BETTER
    )


def test_a_budget_sets_the_price_and_recommends_new_cards():
    tight, roomy = (policy_for(Settings(minutes_per_day=minutes)).forecast for minutes in (13, 22))
    assert np.mean(tight.after.monthly_minutes[-2:]) == pytest.approx(13, rel=0.06)
    assert np.mean(roomy.after.monthly_minutes[-2:]) == pytest.approx(22, rel=0.06)
    assert 0 < tight.fitting_new_per_day < roomy.fitting_new_per_day


@pytest.mark.parametrize("count", [99, 100])
def test_more_time_never_means_less_knowledge(sample, count):
    sample.add_studied(count)
    medians = []
    for minutes in (None, 5, 20):
        sample.switch_on(minutes_per_day=minutes)
        view = sample.view()
        medians.append(np.median(intervals_of(view, view.all_cards.groups[0]).interval))
    assert medians[0] > medians[1] >= medians[2]


def test_parameters_that_were_never_optimized_give_way_to_our_fit(real):
    sample = SampleCollection(real("short"))
    assert policies_in(sample).with_present_steps.learner.model.w != DEFAULT_PARAMETERS
    optimize(sample.col)
    assert (
        policies_in(sample).with_present_steps.learner.model
        == sample.view().presets[0].baseline.fsrs
    )


def test_our_fit_finds_the_model_behind_a_log(tmp_path):
    col = Collection(str(tmp_path / "c.anki2"))
    add_sample_cards(col, cards=3000)
    log = TrainingLog.of(CollectionView(col).all_cards.groups[0].histories)
    wrong = Fsrs6(
        complete_parameters([*np.multiply(DEFAULT_PARAMETERS[:4], 4), *DEFAULT_PARAMETERS[4:]])
    )
    assert (
        log.review_loss(fit(wrong, log)) < log.review_loss(Fsrs6()) < 0.99 * log.review_loss(wrong)
    )
    for model in CRITICS:
        assert log.review_loss(fit(model, log)) < log.review_loss(model)


def test_our_fits_hold_up_beside_ankis_optimizer(real):
    losses = np.array([held_out_losses(SampleCollection(real(log)).col) for log in LOGS])
    fsrs6, fsrs7, _sbd = np.median(losses[:, 1:] / losses[:, :1], axis=0)
    assert fsrs6 < 1.01
    assert fsrs7 < 1


def test_a_fit_that_fails_leaves_ankis_intervals(sample, monkeypatch):
    (card, *_others) = sample.add_studied(150)
    save_settings(
        sample.col, sample.view().presets.changes(lambda preset: preset.switched_on().settings)
    )
    monkeypatch.setattr(Sbd, "recall", lambda _self, state, _days: state[0] * np.nan)
    (fault,) = sample.reschedule().faults
    assert "Anki's own intervals stay" in fault
    assert (
        not AnswerButtons.ready_made(sample.view(), or_bundled=False)
        .choose_for_steps(card, {1: 1})
        .days
    )


@pytest.mark.parametrize("key", ["fsrsParams6", "fsrsParams7"])
def test_a_model_that_we_do_not_know_is_noticed_and_ankis_states_still_show(sample, key):
    card = sample.add_studied(150, data='{"s":12.5,"d":3.25}', due=3000)[0]
    sample.options(**{key: Fsrs7().w})
    sample.switch_on()
    assert sample.view().presets[0].has_unknown_model
    plan = sample.reschedule()
    assert len({*plan.moves.card_id, *plan.waiting.card_id}) == 150
    assert {*card_states(sample.view()).stability} == {12.5}
    if key == "fsrsParams7":  # this Anki cannot answer with 34 parameters in its own field
        sample.answer(card, 3, sample.buttons(card))
    assert len(sample.stop().moves)


def test_a_stored_policy_is_renewed_as_cards_come_and_time_passes(sample):
    def is_stored(days_later=0):
        view = sample.view()
        view.clock = replace(view.clock, today=view.clock.today + days_later)
        return stored_policies(view, view.presets[0]) is not None

    sample.add_studied(1000)
    sample.switch_on()
    sample.add_studied(5, seed=1)
    assert (is_stored(29), is_stored(30)) == (True, False)
    sample.add_many([(learned(0), {})] * 60)
    assert not is_stored()


def test_knowledge_is_a_share_and_the_new_cards_assumed_can_be_set(sample):
    sample.add_studied(150)
    sample.switch_on(new_per_day=7)
    text = as_text([forecast_section(policies_in(sample), None, fewer_steps=False)])
    assert re.search(r"Cards you remember: \d\d\.\d% \(With Anki alone: \d\d\.\d%\)", text)
    assert "and 7.0 new cards a day" in text


def test_suspended_leeches_count_as_knowledge_lost(sample):
    sample.add_studied(150)
    tagging = policies_in(sample).with_present_steps.forecast
    sample.options(lapse={"leechAction": 0, "leechFails": 2})
    suspending = policies_in(sample).with_present_steps.forecast
    assert suspending.now.knowledge < tagging.now.knowledge - 0.02
    assert suspending.after.knowledge > suspending.now.knowledge - 0.003
