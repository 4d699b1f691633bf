"""Settings, presets and the phone script, between devices."""

import pytest

from devices import LONG_AGO, Device, sync_in_turn
from in_anki.sync_server import full_sync
from ssp_mmc.memory.fitted_models import FittedModels
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS, Fsrs6
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.exam import tidy_exams
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.operations.sync import repair
from ssp_mmc.operations.upgrade import migrate_settings

OWN = StepOptions()
FEWER = OWN.fewer()


def some_cards(sample):
    return sample.add_studied(60)


def steps(device):
    return device.view().presets[0].steps


@pytest.fixture
def computers(devices):
    return devices(some_cards, others=[True])[:2]


def test_choices_on_two_computers_are_all_kept(computers):
    first, second = computers
    first.switch_on(balance=0.5)
    first.apply(first.plan_exam(days=5, search="deck:*"))
    second.switch_on(retire_mastered=True)
    second.apply(second.plan_exam(days=9))
    second.col.set_config("anything", 1)
    sync_in_turn(second, first, second)
    settings = second.settings()
    assert (settings.balance, settings.retire_mastered, len(settings.exams)) == (0.5, True, 2)
    assert first.settings() == settings
    assert first.col.get_config("anything") == 1


def test_a_floor_and_a_ceiling_that_contradict_each_other_follow_the_later_one(computers):
    first, second = computers
    first.switch_on(retention_ceiling=0.85)
    second.switch_on(retention_floor=0.9)
    sync_in_turn(first, second, first)
    assert (first.settings().retention_floor, first.settings().retention_ceiling) == (0.9, 0.9)


@pytest.mark.parametrize("choice", ["stop", "another exam", "the same exam again"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_persons_choice_beats_a_later_automatic_write(computers, choice, order):
    first, second = computers
    first.apply(first.plan_exam(days=1))
    sync_in_turn(first, second)
    if choice == "stop":
        second.stop()
    else:
        second.apply(second.plan_exam(days=9, search="deck:*" * (choice == "another exam")))
    chosen = second.settings()
    first.let_exams_pass()
    tidy_exams(first.col)
    assert first.settings().exams == ()
    sync_in_turn(*computers[::order], computers[::order][0])
    exams = tuple(exam for exam in chosen.exams if exam.days_from(first.view().clock.date) == 9)
    for computer in computers:
        assert (computer.settings().enabled, computer.settings().exams) == (chosen.enabled, exams)


def test_a_choice_outlasts_a_crash_and_a_sync_without_the_add_on(devices):
    desktop, phone, _cards = devices(some_cards)
    desktop.switch_on(balance=0.5)
    desktop.reopen()
    phone.col.set_config("anything", 1)
    phone.sync()
    desktop.sync_without_add_on()
    repair(desktop.col)
    assert (desktop.settings().balance, desktop.col.get_config("anything")) == (0.5, 1)


def test_a_choice_that_was_undone_or_discarded_does_not_come_back(devices, endpoint):
    desktop, phone, _cards = devices(some_cards)
    desktop.switch_on(balance=0.5)
    desktop.col.undo()
    phone.col.set_config("anything", 1)
    sync_in_turn(phone, desktop)
    assert desktop.settings().balance == 0
    desktop.switch_on(balance=0.5)
    phone.col.mod_schema(check=False)
    full_sync(phone.col, endpoint, upload=True)
    full_sync(desktop.col, endpoint, upload=False)
    repair(desktop.col)
    assert desktop.settings().balance == 0


def test_two_computers_that_sync_daily_settle(devices):
    first, second, phone, cards = devices(some_cards, others=[True, False], on_phones=True)
    first.update_phones()
    # The second computer has fitted its models on another day, and they have come out otherwise.
    view = second.view()
    quick = Fsrs6((*DEFAULT_PARAMETERS[:8], 1.2, *DEFAULT_PARAMETERS[9:]))
    view.store.add_models(
        view.presets[0], FittedModels(quick), view.amount_studied(view.presets[0])
    )
    policy_of(view, view.presets[0])
    view.store.save()
    second.update_phones()
    assert first.script() != second.script()
    for day in range(3):
        for device, own in zip(
            (first, second), (cards[day::12], cards[day + 3 :: 12]), strict=True
        ):
            for card in own:
                device.answer(card, 3, device.buttons(card))
        for card in cards[day + 6 :: 12]:
            phone.answer(card, 3)
        sync_in_turn(phone, first, first, second, second, first)
        before = first.cards(), first.script()
        for computer in (second, first, second):
            assert computer.sync().moved == 0
            assert computer.table("col", "mod = ls") == [[True]], "it has something to send"
            assert (computer.cards(), computer.script()) == before
        assert first.script()


def test_a_phone_that_is_always_used_before_it_syncs_is_mentioned_once(devices):
    desktop, phone, _cards = devices(some_cards)

    def live_for_days():
        for day in range(4):
            sync_in_turn(desktop, desktop)
            phone.col.set_config("curDeck", phone.col.decks.id("other") if day % 2 else 1)
            phone.col.set_config("used on", phone.col.mod)
            sync_in_turn(phone, desktop)
            yield desktop.script()

    desktop.switch_on(on_phones=True)
    desktop.update_phones()
    assert all(live_for_days())
    assert (phone.script(), desktop.times_told) == ("", 1)
    sync_in_turn(desktop, phone)  # This is what the message asks for.
    assert phone.script() == desktop.script()

    desktop.stop()
    assert not any(live_for_days())
    assert (desktop.settings().enabled, desktop.times_told) == (False, 2)
    sync_in_turn(desktop, phone)
    assert phone.script() == ""


@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_ticking_fewer_steps_never_replaces_an_edit_of_the_preset(devices, phone_syncs_first):
    desktop, phone, _cards = devices(some_cards)
    phone.edit_preset(LONG_AGO + 1, new={"perDay": 7})
    desktop.switch_on(former_steps=OWN)
    sync_in_turn(*([phone, desktop] if phone_syncs_first else [desktop, phone]) * 2)
    assert desktop.col.decks.all_config() == phone.col.decks.all_config()
    assert desktop.view().presets[0].new_per_day == 7
    assert (steps(desktop), desktop.settings().former_steps) == (OWN, None)


@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_a_stop_restores_the_steps_and_keeps_an_edit_of_the_preset(devices, phone_syncs_first):
    desktop, phone, _cards = devices(some_cards)
    desktop.switch_on(former_steps=OWN)
    sync_in_turn(desktop, phone)
    assert steps(phone) == FEWER
    phone.edit_preset(LONG_AGO + 1, new={"perDay": 7})
    desktop.stop()
    sync_in_turn(*([phone, desktop] if phone_syncs_first else [desktop, phone]) * 3)
    for device in (desktop, phone):
        assert (steps(device), device.view().presets[0].new_per_day) == (OWN, 7)


def test_migration_yields_to_a_preset_edited_elsewhere(release_1, tmp_path, endpoint):
    desktop = Device(release_1.close())
    desktop.sql("update deck_config set mtime_secs = 1000")
    desktop.connect(endpoint, upload=True)
    phone = Device(tmp_path / "phone.anki2")
    phone.has_add_on = False
    phone.connect(endpoint, upload=False)
    phone.options(new={"perDay": 7})
    for device in (desktop, phone, desktop):
        device.sync(redate_answers=False)
        if device is desktop:
            migrate_settings(desktop.col)
    assert desktop.view().presets[0].new_per_day == 7
    assert all(preset.is_on for preset in desktop.view().presets)
    assert not [config for config in desktop.col.decks.all_config() if "sspMmc" in config]


def test_a_newer_release_elsewhere_costs_no_choice_and_no_session(devices):
    desktop, newer, _cards = devices(some_cards)
    desktop.apply(desktop.plan_exam(days=5))
    desktop.start_session()
    in_session = desktop.col.find_cards("deck:filtered")
    readable = newer.col.get_config("sspMmc")
    newer.col.set_config("sspMmc", {"version": 99})
    sync_in_turn(newer, desktop, desktop)
    assert desktop.col.find_cards("deck:filtered") == in_session
    desktop.col.set_config("sspMmc", readable)  # After an update, the add-on can read them again.
    repair(desktop.col)
    assert len(desktop.settings().exams) == 1


@pytest.mark.parametrize("first_to_sync", [0, 1])
def test_two_computers_that_both_use_fewer_steps_end_with_one_preset(devices, first_to_sync):
    *both, _cards = devices(lambda sample: sample.add_studied(10), others=[True])
    for device in both:
        device.switch_on(former_steps=StepOptions())
    first, second = both[first_to_sync], both[1 - first_to_sync]
    sync_in_turn(first, second, first, second, first)
    presets = [device.col.decks.get_config(1) | {"usn": 0} for device in both]
    assert presets[0] == presets[1]
    assert presets[0]["new"]["delays"] == [1]
