import json
import os
import random
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from anki.collection import Collection
from anki.deck_config_pb2 import UpdateDeckConfigsRequest
from aqt import gui_hooks
from aqt.operations.deck import update_deck_configs
from aqt.qt import QMessageBox

from driver import PACKAGE
from reviewing import labels, press
from sync_server import full_sync, sync_server


@contextmanager
def with_a_phone(anki):
    """The server and the phone keep their data when Anki restarts."""
    base = Path(anki.mw.pm.profileFolder())
    is_first = not (base / "server").exists()
    with sync_server(base / "server") as endpoint:
        phone = Collection(str(base / "phone.anki2"))
        if is_first:
            full_sync(anki.col, endpoint, upload=True)
            full_sync(phone, endpoint, upload=False)
        phone.sched.deck_due_tree()  # as on opening the app, which unburies yesterday's cards
        auth = phone.sync_login("u", "p", endpoint)
        anki.mw.pm.set_custom_sync_url(endpoint)
        anki.mw.pm.set_sync_key(auth.hkey)
        yield phone, partial(phone.sync_collection, auth, sync_media=False)
        phone.close()


def until_synced(anki, start):
    finished = []
    hook = partial(finished.append, True)
    gui_hooks.sync_did_finish.append(hook)
    start()
    anki.until(lambda: finished)
    gui_hooks.sync_did_finish.remove(hook)
    anki.settle()


def sync(anki):
    until_synced(anki, anki.mw.on_sync_button_clicked)


def fail_to_sync(anki):
    key = anki.mw.pm.profile["syncKey"]
    anki.mw.pm.set_sync_key("wrong")
    sync(anki)
    anki.until(lambda: anki.messages)
    anki.messages.clear()
    return partial(anki.mw.pm.set_sync_key, key)


def move_clock_on():
    """Half a day or more, which is how far the sample collections are from their rollover."""
    hours = time.localtime().tm_gmtoff // 3600 + 13
    os.environ["TZ"] = f"LATER{-hours}"
    time.tzset()


def roll_over(anki, phone):
    today = anki.col.sched.today
    move_clock_on()
    anki.pause(1100)  # Anki reads the time zone once a second
    for col in (anki.col, phone):
        col.close()  # which makes it look at the clock again
        col.reopen()
    assert anki.col.sched.today == today + 1
    anki.mw._reviewer_refresh_timer.start(0)
    anki.pause(100)
    anki.settle()


def start_an_exam(anki, window):
    tab = anki.tab(window, "ExamTab")
    tab.minutes.setValue(5)
    anki.settle()
    anki.apply(tab)
    start_a_session(anki)
    assert anki.col.find_cards("deck:filtered")


def start_a_session(anki):
    for exam in anki.settings().exams:
        anki.module("gui.studying").study_for_exam(exam)
        anki.loaded()
        anki.mw.moveToState("deckBrowser")
        anki.loaded()


def applying_offers_a_sync_until_one_succeeds(anki):
    window = anki.switch_on()
    with with_a_phone(anki):
        before = anki.dates()
        tab = anki.tab(window, "RescheduleTab")
        log_in = fail_to_sync(anki)
        log_in()
        until_synced(anki, tab.apply_button.click)
        anki.told_once("Sync first")
        assert anki.dates() == before
        anki.apply(tab)
        assert anki.dates() != before


def an_answer_and_our_dates_reach_a_phone(anki):
    with with_a_phone(anki) as (phone, sync_phone):
        anki.review()
        card = anki.question()
        anki.mw.reviewer._showAnswer()
        labels(anki)
        press(anki, 3)
        card.load()
        assert json.loads(card.custom_data) == {"sspIvl": card.ivl}
        anki.mw.moveToState("deckBrowser")
        anki.loaded()

        answered = anki.dates()
        anki.reply = QMessageBox.StandardButton.No
        tab = anki.tab(anki.open_window(), "CatchUpTab")
        tab.days.setValue(10)
        tab.pause.click()
        anki.settle()
        anki.apply(tab)
        anki.told_once("Sync first")
        anki.settle()

        sync(anki)
        sync_phone()
        assert phone.get_card(card.id).custom_data == card.custom_data
        assert phone.db.all("select id, due, ivl from cards order by id") == anki.dates()
        assert anki.dates() != answered


def automatic_writes_wait_for_a_sync_that_succeeds(anki):
    start_an_exam(anki, anki.switch_on())
    with with_a_phone(anki) as (phone, _sync_phone):
        before = anki.dates()
        log_in = fail_to_sync(anki)
        roll_over(anki, phone)
        assert anki.dates() == before
        log_in()
        sync(anki)
        assert anki.dates() != before


def settings_and_script_return_after_a_phone_replaced_the_config(anki):
    with with_a_phone(anki) as (phone, sync_phone):
        anki.switch_on(on_phones=True)
        script = anki.script()
        anki.pause(20)
        phone.set_config("anything", 1)
        sync_phone()
        sync(anki)
        assert anki.col.get_config("anything") == 1
        assert anki.settings().on_phones
        assert anki.script() == script != ""


def cards_that_a_phone_failed_go_home_when_the_exam_ends(anki):
    window = anki.switch_on()
    start_an_exam(anki, window)
    with with_a_phone(anki) as (phone, sync_phone):
        failed = sorted(phone.find_cards("deck:filtered")[:10])
        phone._backend.grade_now(card_ids=failed, rating=0)
        assert len(phone.find_cards("deck:filtered is:learn")) == 10
        tab = anki.tab(window, "ExamTab")
        tab.end.setChecked(True)
        anki.settle()
        anki.apply(tab)
        assert not anki.settings().exams
        for _ in range(2):
            sync_phone()
            sync(anki)
        sync_phone()
        for col in (anki.col, phone):
            assert not col.find_cards("deck:filtered")
            assert sorted(col.find_cards("is:learn deck:Default")) == failed


def a_phones_preference_outlasts_our_dates_and_a_failed_sync(anki):
    window = anki.switch_on()
    anki.reply = QMessageBox.StandardButton.No
    with with_a_phone(anki) as (phone, sync_phone):
        before = anki.dates()
        anki.apply(anki.tab(window, "RescheduleTab"))
        anki.told_once("Sync first")
        anki.settle()
        dates = anki.dates()
        phone.set_config("collapseTime", 77)
        sync_phone()
        fail_to_sync(anki)()
        sync(anki)
        sync_phone()
        assert anki.col.get_config("collapseTime") == phone.get_config("collapseTime") == 77
        assert phone.db.all("select id, due, ivl from cards order by id") == dates != before


def dates_then_a_crash(anki):
    window = anki.switch_on()
    with with_a_phone(anki) as (phone, _sync_phone):
        anki.reply = QMessageBox.StandardButton.No
        tab = anki.tab(window, "RescheduleTab")
        moved = tab.plan.moves.card_id.tolist()
        phone.sched.suspend_cards(moved[:40])
        anki.apply(tab)
        anki.told_once("Sync first")
        anki.settle()
    anki.mw.pm.save()
    anki.crash(moved)


def a_sync_without_the_add_on(anki, moved):
    assert PACKAGE not in sys.modules
    assert anki.col.db.list("select id from cards where usn = -1 order by id") == moved
    with with_a_phone(anki) as (phone, sync_phone):
        sync(anki)
        sync_phone()
        sync(anki)
        assert anki.dates() == phone.db.all("select id, due, ivl from cards order by id")
        return sorted(anki.col.find_cards("is:suspended"))


# Each change, and the search that finds a card which still shows it.
CHANGES = [
    (lambda col, card: col._backend.grade_now(card_ids=[card], rating=0), "is:learn"),
    (lambda col, card: col.sched.suspend_cards([card]), "is:suspended"),
    (lambda col, card: col.sched.bury_cards([card]), "is:buried"),
    (lambda col, card: col.set_user_flag_for_cards(1, [card]), "flag:1"),
    (lambda col, card: col.set_deck([card], col.decks.id("other")), "deck:other"),
    (lambda col, card: col.sched.schedule_cards_as_new([card]), "is:new"),
    (lambda col, card: col.sched.set_due_date([card], "777"), "prop:due>775 prop:due<778"),
]


def live_at_random(anki, phone, sync_phone, *, seed, changed, kinds):
    """`changed` gets each card that the user changes, with the search for its change."""
    rng = random.Random(seed)
    window = anki.open_window()
    anki.reply = QMessageBox.StandardButton.No  # to the offer to sync first

    def change():
        col = rng.choice([phone, phone, anki.col])
        for card in rng.sample([c for c in col.find_cards("") if str(c) not in changed], 12):
            make, changed[str(card)] = rng.choice(kinds)
            make(col, card)
        anki.mw.reset()

    def write():
        tab = anki.tab(window, rng.choice(["RescheduleTab", "CatchUpTab", "ExamTab", "HistoryTab"]))
        if hasattr(tab, "spread"):
            tab.days.setValue(7)
            tab.spread.click()
            anki.settle()
        anki.apply(tab)
        anki.pause(50)
        anki.settle()

    steps = [change, write] * 4 + [sync_phone, partial(sync, anki)] * 2
    steps += [partial(start_a_session, anki), anki.undo, lambda: fail_to_sync(anki)()]
    for step in [*rng.sample(steps, len(steps)), change, write]:
        if step != anki.undo or anki.col.undo_status().undo.startswith("SSP-MMC"):
            step()
        anki.settle()
    anki.messages[:] = [message for message in anki.messages if "Sync first" not in message]


def the_day_before_a_crash(anki, seed):
    changed = {}
    anki.col.decks.id("other")
    start_an_exam(anki, anki.switch_on())
    with with_a_phone(anki) as (phone, sync_phone):
        sync(anki)
        not_burying = [kind for kind in CHANGES if kind[1] != "is:buried"]  # the night unburies
        live_at_random(anki, phone, sync_phone, seed=seed, changed=changed, kinds=not_burying)
        roll_over(anki, phone)
    anki.mw.pm.save()
    return changed


before_the_day_after = move_clock_on


def the_day_after(anki, seed, changed):
    with with_a_phone(anki) as (phone, sync_phone):
        live_at_random(anki, phone, sync_phone, seed=seed, changed=changed, kinds=CHANGES)
        for _ in range(3):
            sync(anki)
            sync_phone()
        query = "select id, did, type, queue, due, ivl, reps, flags from cards order by id"
        assert anki.col.db.all(query) == phone.db.all(query)
        lost = {
            c: shows for c, shows in changed.items() if not phone.find_cards(f"cid:{c} {shows}")
        }
        assert not lost, lost
    return len(changed)


def other_reschedulers(anki):
    anki.switch_on().close()
    screen = anki.col.decks.get_deck_configs_for_update(1)
    config = screen.all_config[0].config
    config.config.desired_retention = 0.8
    request = UpdateDeckConfigsRequest(
        target_deck_id=1, configs=[config], fsrs=True, fsrs_reschedule=True
    )
    update_deck_configs(parent=anki.mw, input=request).run_in_background()
    anki.settle()
    anki.told_once("Reschedule cards on change")
    assert set(anki.session.policies.buttons.policies) == {"1-0.8"}

    helper = Path(anki.mw.addonManager.addonsFolder(), "759844606")
    helper.mkdir()
    (helper / "__init__.py").touch()
    (helper / "config.json").write_text(json.dumps({"auto_reschedule_after_sync": True}))
    for _ in range(2):
        anki.session.begin_day()
        anki.settle()
    anki.told_once("FSRS Helper")


def the_window_stays_open_over_the_rollover(anki):
    tab = anki.tab(anki.switch_on(), "RescheduleTab")
    before = anki.dates()
    today = anki.col.sched.today
    move_clock_on()
    anki.pause(1100)  # Anki reads the time zone once a second.
    anki.col.close()
    anki.col.reopen()
    assert anki.col.sched.today == today + 1

    anki.apply(tab)
    anki.until(lambda: anki.messages)
    anki.told_once("A new day has begun")
    anki.settle()
    anki.apply(tab)
    assert anki.dates() != before
