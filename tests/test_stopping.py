"""Stopping always works, and hands back what Anki would have given."""

import re
import shutil
import time
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from sample_collection import Row, SampleCollection
from ssp_mmc.dates.plan import Skip
from ssp_mmc.operations.backlog import plan_break
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.settings import SettingsChange
from ssp_mmc.storage.folder import folder_of
from ssp_mmc.storage.records import MOST_RECORDS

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
    sample.reschedule(np.array(sample.col.decks.cids(deck)))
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
    sample.reschedule()
    sample.install_script("let ours;")
    sample.options(ignoreRevlogsBeforeDate="yesterday")
    assert len(sample.stop().moves) == 50
    assert (sample.view().presets.enabled, sample.script()) == ([], "")


def test_a_card_not_answered_since_gets_its_own_old_date(either):
    cards = either.add_studied(300)
    either.add_studied(20, due=3000)  # Dates that the log does not explain, as FSRS Helper leaves.
    either.col.sched.set_due_date(cards[:5], "50")
    before = either.table("cards", "id, due, ivl")
    either.switch_on(balance=-1)
    assert len(either.reschedule(wait_for_room=False, override_manual=True).moves) > 200
    either.delay(3)
    either.col.sched.suspend_cards(cards[5:20])
    either.stop()
    assert either.table("cards", "id, due, ivl") == before


def test_old_dates_outlast_the_rollback_records_and_a_second_start(sample):
    sample.add_studied(100, due=3000)
    before = sample.cards()
    day = sample.view().clock.date
    for _ in range(2):
        sample.switch_on()
        sample.reschedule()
        for days in range(MOST_RECORDS):
            sample.apply(
                plan_break(
                    sample.view(), "", first=day + timedelta(days), last=day + timedelta(days)
                )
            )
        sample.stop()
        assert sample.cards() == before


def test_a_computer_without_our_files_finds_the_old_dates_in_the_log(either):
    either.add_studied(200)
    before = either.cards()
    either.switch_on(balance=-1)
    either.reschedule(wait_for_room=False)
    shutil.rmtree(folder_of(either.path))
    either.stop()
    assert either.cards() == before
