"""Stored settings, and the phone script's slot."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from itertools import permutations

import pytest
from anki.collection import (
    ExportAnkiPackageOptions,
    ImportAnkiPackageOptions,
    ImportAnkiPackageRequest,
)

from sample_collection import SampleCollection
from ssp_mmc.anki_io.opening import reading
from ssp_mmc.errors import UserError
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.solve import policy_of, stored_policies
from ssp_mmc.operations.upgrade import migrate_settings
from ssp_mmc.settings import Exam, Priority, Settings
from ssp_mmc.storage.choices import merged, with_choices
from ssp_mmc.storage.marks import Marks, read_marks, update_marks
from ssp_mmc.storage.settings import SETTINGS_KEY, is_in_use

RELEASE_1 = Settings(
    enabled=True,
    balance=-0.3,
    target_stability=200,
    success_cost=4,
    failure_cost=19.5,
    retention_floor=0.75,
    retention_ceiling=0.97,
    per_card_cost=False,
    priorities=(Priority("tag:a", 2),),
    on_phones=True,
)
EXAM = Exam("deck:Anatomy", "2027-02-15", 10)
PRIVATE = {"priorities": (Priority("tag:secret", 2),), "exams": (Exam("secret", "2099-01-01", 5),)}


def chosen(sample):
    return [preset.settings for preset in sample.view().presets]


def export(sample, path):
    options = ExportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    sample.col.export_anki_package(out_path=str(path), options=options, limit=None)
    return path


def import_deck(sample, path):
    options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
    sample.col.import_anki_package(
        ImportAnkiPackageRequest(package_path=str(path), options=options)
    )


def stored_in(package):
    with reading(package) as col:
        return json.dumps([col.all_config(), col.decks.all_config(), col.decks.all()])


def test_settings_of_release_1_open_whole_before_and_after_migration(release_1):
    expected = [RELEASE_1, replace(RELEASE_1, exams=(EXAM,))]
    assert chosen(release_1) == expected
    assert migrate_settings(release_1.col)
    assert chosen(release_1) == expected
    assert not migrate_settings(release_1.col)


def test_migrated_settings_no_longer_leave_in_a_shared_deck(release_1, tmp_path):
    assert "sspMmc" in stored_in(export(release_1, tmp_path / "before.apkg"))
    migrate_settings(release_1.col)
    assert "sspMmc" not in stored_in(export(release_1, tmp_path / "after.apkg"))


def test_the_script_of_release_1_is_known_as_ours(release_1):
    assert "edited. v1" in release_1.script()
    release_1.switch_on(balance=0)
    release_1.update_phones()
    assert '"expires"' in release_1.script()


def test_a_shared_deck_carries_nothing_of_ours(sample, tmp_path):
    sample.add_studied(20, did=sample.add_deck("shared"))
    sample.switch_on(**PRIVATE, on_phones=True)
    sample.update_phones()
    stored = stored_in(export(sample, tmp_path / "shared.apkg"))
    assert "shared" in stored
    assert not re.search("secret|ssp.?mmc", stored, re.IGNORECASE)


def test_settings_that_arrive_in_a_shared_deck_have_no_effect(sample, release_1, tmp_path):
    sample.add_studied(20)
    import_deck(sample, export(release_1, tmp_path / "shared.apkg"))
    assert "sspMmc" in sample.col.decks.config_dict_for_deck_id(sample.col.decks.id("Anatomy"))
    migrate_settings(sample.col)
    assert chosen(sample) == [Settings()] * 2
    assert not is_in_use(sample.col)
    sample.switch_on()
    assert chosen(sample) == [Settings(enabled=True, keeps_up=True)] * 2


def test_every_setting_survives_storing(sample):
    others = {"retire_mastered": True, "minutes_per_day": 25}
    wanted = replace(RELEASE_1, **PRIVATE, **others)
    sample.switch_on(**vars(wanted))
    sample.reopen()
    assert sample.settings() == wanted


def test_saving_is_one_undo_step(sample):
    sample.switch_on(on_phones=True)
    sample.update_phones()
    before = sample.settings(), sample.script()
    sample.switch_on(balance=0.5)
    sample.update_phones()
    sample.col.undo()
    sample.update_phones()
    assert (sample.settings(), sample.script()) == before
    sample.col.redo()
    assert sample.settings().balance == 0.5


def test_newer_settings_are_neither_used_nor_overwritten(sample):
    newer = {"version": 4, "unheard_of": 1}
    sample.col.set_config(SETTINGS_KEY, newer)
    assert sample.settings() == Settings()
    with pytest.raises(UserError, match="newer"):
        sample.switch_on()
    assert sample.col.get_config(SETTINGS_KEY) == newer


def entry(**settings):
    return {"version": 2, "presets": {"1": {"chosen": settings, "switched_ms": [], "saved_ms": 1}}}


@pytest.mark.parametrize(
    "damaged",
    [
        "text",
        {},
        {"version": "x"},
        {"version": 2, "presets": {"1": None}},
        entry(success_cost=0),
        entry(exams=[{"search": "", "date": "soon", "minutes_per_day": 5}]),
    ],
)
def test_damaged_settings_switch_the_preset_off_until_saved_again(sample, damaged):
    sample.col.set_config(SETTINGS_KEY, damaged)
    with pytest.raises(UserError, match=r"^Default: "):
        policy_of(sample.view(), sample.view().presets[0])
    sample.switch_on()
    assert sample.view().presets[0].fault is None


def test_a_cache_that_is_cut_or_lacks_any_key_is_solved_again(sample):
    sample.switch_on()
    (cache,) = (sample.view().folder / "policies").iterdir()
    whole = json.loads(cache.read_bytes())
    without_one = [{k: v for k, v in whole.items() if k != key} for key in whole]
    for text in (cache.read_text()[:500], "[]", *map(json.dumps, without_one)):
        cache.write_text(text)
        assert stored_policies(sample.view(), sample.view().presets[0]) is None
    assert policy_of(sample.view(), sample.view().presets[0]).chosen.reached


def test_marks_set_by_two_threads_are_both_kept(tmp_path):
    def set_mark(name, value):
        update_marks(tmp_path, **{name: value})

    with ThreadPoolExecutor(2) as threads:
        for value in range(1, 51):
            list(threads.map(set_mark, ("usn", "checked_ms"), (value, value)))
            assert read_marks(tmp_path) == Marks(usn=value, checked_ms=value)


def test_the_script_is_small_and_comes_off_cleanly(sample):
    sample.switch_on(on_phones=True)
    sample.update_phones()
    assert 1000 < len(sample.script()) < 5500
    sample.switch_on(on_phones=False)
    sample.update_phones()
    assert sample.script() == ""


def test_a_script_that_is_not_ours_or_was_edited_is_never_touched(sample):
    sample.install_script("let ours;")
    for foreign in (sample.script() + "\nconsole.log('mine');", "// mine"):
        sample.col.set_config("cardStateCustomizer", foreign)
        with pytest.raises(UserError, match="Another custom scheduling script"):
            sample.switch_on(on_phones=True)
        sample.install_script("")
        assert sample.script() == foreign


def test_phones_need_fsrs(sample):
    sample.col.set_config("fsrs", False)
    with pytest.raises(UserError, match="FSRS switched on"):
        sample.switch_on(on_phones=True)


def test_a_setting_that_we_do_not_know_is_kept_and_the_rest_works(sample):
    exam = {"search": "", "date": "2099-01-01", "minutes_per_day": 5, "room": 12}
    sample.col.set_config(SETTINGS_KEY, entry(enabled=True, balance=0.5, mood=[1], exams=[exam]))
    assert sample.view().presets[0].fault is None
    assert (sample.settings().balance, len(sample.settings().exams)) == (0.5, 1)
    sample.switch_on(balance=0)
    stored = sample.col.get_config(SETTINGS_KEY)["presets"]["1"]["chosen"]
    assert (stored["mood"], stored["exams"], "balance" in stored) == ([1], [exam], False)


@pytest.mark.parametrize("seed", range(20))
def test_merging_gives_each_persons_last_choice_in_any_order(seed):
    rng = random.Random(seed)
    copies = [{"chosen": {}, "changed_ms": {}}] * 3
    last_by_a_person = {}
    for now_ms in range(1000, 30_000, 1000):
        here, there = rng.sample(range(3), 2)
        name = rng.choice("abc")
        if rng.random() < 0.3:
            copies[here] = merged(copies[here], copies[there])
        elif rng.random() < 0.5:
            last_by_a_person[name] = now_ms
            copies[here] = with_choices(copies[here], {name: now_ms}, [name], now_ms=now_ms)
        else:
            # An automatic write keeps the value's thousands, which show what it was made from.
            value = copies[here]["chosen"].get(name, 0) + 1
            copies[here] = with_choices(copies[here], {name: value}, [name], now_ms=None)
    results = [reduce(merged, order) for order in permutations(copies)]
    assert results == results[:1] * 6
    assert merged(results[0], copies[0]) == results[0]
    for name, time_ms in last_by_a_person.items():
        assert results[0]["chosen"][name] // 1000 == time_ms // 1000


@pytest.mark.parametrize("search", ["deck:shared", "deck:shared -tag:secret", "-secret"])
def test_an_export_during_a_session_holds_no_search(sample, tmp_path, search):
    sample.add_studied(60, did=sample.col.decks.id("shared"))
    sample.switch_on()
    sample.apply(sample.plan_exam(days=9, search=search))
    sample.start_session()
    stored = stored_in(export(sample, tmp_path / "shared.apkg"))
    assert "Exam: " in stored
    assert not re.search("secret|deck:shared", stored)


def test_the_note_of_former_steps_in_a_shared_deck_has_no_effect(sample, tmp_path):
    author = SampleCollection(tmp_path / "author.anki2")
    author.add_studied(20, did=author.add_deck("shared"))
    author.col.db.execute("update col set crt = crt - 86400")
    author.switch_on(former_steps=StepOptions())
    import_deck(sample, export(author, tmp_path / "shared.apkg"))
    sample.switch_on()
    sample.stop()
    preset = sample.view().presets.of_deck(sample.col.decks.id("shared"))
    assert (preset.steps.learning, preset.has_fewer_steps) == ((1,), False)


def test_saving_over_one_unreadable_value_keeps_the_others(sample):
    exam = {"search": "", "date": "2099-01-01", "minutes_per_day": 5}
    sample.col.set_config(SETTINGS_KEY, entry(goal="unheard of", balance=0.5, exams=[exam]))
    sample.switch_on()
    settings = sample.settings()
    assert (settings.goal, settings.balance, len(settings.exams)) == ("knowledge", 0.5, 1)
