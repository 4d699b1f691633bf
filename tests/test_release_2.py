"""What release 2.0.0 stored opens whole, and what it left undone is put right."""

import shutil

import pytest

from devices import Device, sync_in_turn
from ssp_mmc.anki_io.session_decks import session_deck
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.sync import repair
from ssp_mmc.operations.upgrade import finish_writes_of_release_2, unsent_writes_file
from ssp_mmc.settings import Priority
from ssp_mmc.storage.folder import folder_of
from ssp_mmc.storage.phone_script import installed_header

SYNCED_MOD = 1_700_000_000


@pytest.fixture
def opened(release_2):
    finish_writes_of_release_2(release_2.col)
    repair(release_2.col)
    return release_2


def dates(sample):
    """Of the cards that the phone did not answer."""
    rows = sample.table("cards", "id, iif(odid, odue, due), ivl")
    return [row for row in rows if row[0] not in sample.stages["stranded"]]


def stage(sample, name):
    return [row for row in sample.stages[name] if row[0] not in sample.stages["stranded"]]


def test_its_settings_exam_session_and_script_open_whole(opened):
    for preset in opened.view().presets:
        settings = preset.settings
        assert (preset.is_on, settings.balance, settings.on_phones) == (True, -0.3, True)
        assert (settings.priorities, len(preset.switched_ms)) == ((Priority("tag:a", 2),), 1)
        assert (preset.steps.learning, settings.former_steps) == ((1,), StepOptions())
        assert settings.first_forecast.made_on == "2027-01-04"
    (exam,) = opened.view().presets.exams
    assert (exam.date, exam.promise.recall) == (opened.stages["exam_date"], 0.9957)
    assert opened.col.decks.cids(session_deck(opened.col, exam.key).id)
    assert "edited. v2" in installed_header(opened.col)


def test_the_cards_that_it_stranded_go_home_with_their_steps(opened):
    cards = [opened.col.get_card(card) for card in opened.stages["stranded"]]
    assert [(card.did, card.odid, card.odue, card.queue) for card in cards] == [(1, 0, 0, 1)] * 10
    assert min(card.due for card in cards) > SYNCED_MOD


def test_its_held_back_and_unfinished_writes_travel_and_yield(opened):
    assert opened.stages["held_back"]
    assert opened.table("cards", "min(usn)") == [[-1]]
    query = "select max(mod), count() > 100 from cards where usn = -1 and type = 2"
    assert opened.col.db.all(query) == [[SYNCED_MOD - 1, True]]
    assert not unsent_writes_file(opened.col).exists()


def test_its_records_roll_back(opened):
    opened.roll_back()
    assert dates(opened) == stage(opened, "rescheduled")
    opened.roll_back()
    assert opened.view().presets.exams == []
    opened.roll_back()
    assert dates(opened) == stage(opened, "before")


@pytest.mark.parametrize("has_records", [True, False])
def test_stopping_restores_its_steps_and_dates(release_2, has_records):
    if not has_records:
        shutil.rmtree(folder_of(release_2.path))
    release_2.stop()
    assert dates(release_2) == stage(release_2, "before")
    assert [preset.steps for preset in release_2.view().presets] == [StepOptions()] * 2
    assert release_2.script() == ""


def test_a_phone_that_sends_back_its_settings_reverses_no_choice(opened, tmp_path, endpoint):
    desktop = Device(opened.close())
    desktop.connect(endpoint, upload=True)
    phone = Device(tmp_path / "phone.anki2")
    phone.has_add_on = False
    phone.connect(endpoint, upload=False)
    desktop.stop()
    desktop.sync()
    phone.col.set_config("anything", 1)
    sync_in_turn(phone, desktop, desktop, phone)
    assert phone.view().presets.enabled == desktop.view().presets.enabled == []
