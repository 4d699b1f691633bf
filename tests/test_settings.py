"""Stored settings, and the script slot."""

import json

import pytest

from ssp_mmc.collection import SETTINGS_KEY
from ssp_mmc.collection.phones import wanted_script
from ssp_mmc.collection.script_slot import set_script
from ssp_mmc.errors import UserError
from ssp_mmc.planning.settings import Exam, Priority, Settings

# Whatever the code becomes, this must open whole.
FORMAT_1 = """{
  "version": 1, "enabled": true, "goal": "knowledge", "target_stability": 200.0,
  "retire_mastered": true, "success_cost": 4.0, "failure_cost": 19.5, "balance": -0.3,
  "minutes_per_day": 25.0, "retention_floor": 0.75, "retention_ceiling": 0.97,
  "per_card_cost": false, "priorities": [{"search": "tag:a", "weight": 2.0}], "on_phones": true,
  "exams": [{"search": "deck:b", "date": "2027-06-01", "minutes_per_day": 40.0}],
  "enabled_at_ms": 1798000000000, "fitted_parameters": [0.5, 1.5], "fitted_answers": 900
}"""


def test_format_1_opens_whole(shelf):
    shelf.options(**{SETTINGS_KEY: json.loads(FORMAT_1)})
    settings = shelf.study().presets[0].settings
    assert settings.priorities == (Priority("tag:a", 2),)
    assert settings.exams == (Exam("deck:b", "2027-06-01", 40),)
    assert json.loads(json.dumps(settings.to_json())) == json.loads(FORMAT_1)


def test_newer_settings_are_neither_used_nor_overwritten(shelf):
    newer = {"version": 2, "enabled": True, "unheard_of": 1}
    shelf.options(**{SETTINGS_KEY: newer})
    assert shelf.study().presets[0].settings == Settings()
    with pytest.raises(UserError, match="newer"):
        shelf.switch_on()
    assert shelf.col.decks.get_config(1)[SETTINGS_KEY] == newer


@pytest.mark.parametrize(
    "damaged",
    [
        "text",
        {},
        {"version": 1, "success_cost": 0},
        {"version": "x"},
        {"version": 1, "exams": [{"search": "", "date": "soon", "minutes_per_day": 5}]},
    ],
)
def test_damaged_settings_switch_the_preset_off_until_saved_again(shelf, damaged):
    shelf.options(**{SETTINGS_KEY: damaged})
    assert str(shelf.study().presets[0].fault).startswith("Default: ")
    shelf.switch_on()
    assert shelf.study().presets[0].fault is None


def test_a_damaged_cache_is_solved_again(shelf):
    shelf.switch_on()
    (cache,) = (shelf.study().folder / "policies").iterdir()
    cache.write_text(cache.read_text()[:500])
    assert shelf.study().tuning(shelf.study().presets[0]).chosen.reached


def script(shelf):
    return shelf.col.get_config("cardStateCustomizer", "")


def test_the_script_is_small_and_comes_off_cleanly(shelf):
    shelf.switch_on(on_phones=True)
    set_script(shelf.col, wanted_script(shelf.study()))
    assert 1000 < len(script(shelf)) < 4000
    shelf.switch_on(on_phones=False)
    set_script(shelf.col, wanted_script(shelf.study()))
    assert script(shelf) == ""


def test_a_script_that_is_not_ours_or_was_edited_is_never_touched(shelf):
    set_script(shelf.col, "let ours;")
    for foreign in (script(shelf) + "\nconsole.log('mine');", "// mine"):
        shelf.col.set_config("cardStateCustomizer", foreign)
        with pytest.raises(UserError, match="Another custom scheduling script"):
            shelf.switch_on(on_phones=True)
        set_script(shelf.col, "")
        assert script(shelf) == foreign


def test_phones_need_fsrs(shelf):
    shelf.col.set_config("fsrs", False)
    with pytest.raises(UserError, match="FSRS switched on"):
        shelf.switch_on(on_phones=True)
