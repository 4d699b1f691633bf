"""Stopping always works, and hands back what Anki would have given."""

import re
import time
from dataclasses import replace

import pytest

from sample_collection import Row, SampleCollection
from ssp_mmc.calibration.settings import SettingsChange
from ssp_mmc.operations.configure import save_settings
from ssp_mmc.operations.phones import update_script
from ssp_mmc.scheduling.plan import Skip

UNREACHABLE = {
    "goal": "target",
    "target_stability": 36500,
    "retention_floor": 0.3,
    "retention_ceiling": 0.3,
}


@pytest.fixture(params=[True, False], ids=["fsrs", "sm2"])
def either(request, tmp_path):
    return SampleCollection(tmp_path / "c.anki2", fsrs=request.param)


@pytest.fixture
def broken_deck(sample):
    """Its preset has lost its policy since it was switched on."""
    deck = sample.add_deck("Broken")
    sample.add_studied(30, due=3000)
    sample.add_studied(20, did=deck, due=3000)
    sample.switch_on()
    preset = sample.view().presets.of_deck(deck)
    change = SettingsChange(preset.settings, replace(preset.settings, **UNREACHABLE))
    save_settings(sample.col, {preset.id: change})
    return deck


def test_stopping_hands_cards_back_to_anki(either):
    untouched, answered = (either.add([Row(100, interval=100)], due=0) for _ in range(2))
    ankis = either.buttons(answered).good.normal.review.scheduled_days
    either.switch_on(balance=1)
    either.answer(answered, 3, either.buttons(answered))
    either.reschedule()
    either.stop()
    assert either.due(untouched) <= 1
    assert either.due(answered) == pytest.approx(ankis, rel=0.12)
    assert not either.settings().enabled


def test_an_answer_given_while_switched_off_keeps_ankis_interval(either):
    card = either.add([Row(40, interval=100)], due=0)
    either.switch_on()
    either.switch_on(enabled=False)
    time.sleep(0.002)
    either.answer(card, 3)
    ankis = either.due(card)
    either.switch_on(balance=1)
    either.reschedule()
    assert either.due(card) != ankis
    either.stop()
    assert either.due(card) == pytest.approx(ankis, rel=0.06)


def test_a_preset_without_a_policy_is_skipped_by_name(sample, broken_deck):
    plan = sample.reschedule()
    assert (len(plan.moves), plan.skipped) == (30, {Skip.NO_POLICY: 20})
    assert re.match("Broken: .* unreachable", plan.faults[0])


def test_one_preset_stops_without_a_policy(sample, broken_deck):
    assert len(sample.stop(sample.view().presets.of_deck(broken_deck).id).moves) == 20
    assert (sample.settings().enabled, sample.settings(broken_deck).enabled) == (True, False)


def test_all_presets_stop_at_once_and_take_the_script_along(sample, broken_deck):
    update_script(sample.col, "let ours;")
    sample.options(ignoreRevlogsBeforeDate="yesterday")
    assert len(sample.stop().moves) == 50
    assert (sample.view().presets.enabled, sample.script()) == ([], "")
