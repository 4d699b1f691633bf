"""Two collections and Anki's own sync server, on loopback."""

import time
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from anki.errors import SyncError
from anki.sync import SyncAuth

from in_anki.sync_server import full_sync, sync_server
from sample_collection import SCHEDULING, Row, SampleCollection, learned
from ssp_mmc.cli.main import main
from ssp_mmc.errors import UserError
from ssp_mmc.operations.catch_up import after_sync
from ssp_mmc.operations.exam import tidy_exams
from ssp_mmc.operations.reschedule import plan_backlog, plan_reschedule
from ssp_mmc.operations.sync import end_undo, sync_yielding
from ssp_mmc.scheduling.backlog import advance

USERS_CHANGES = {
    "answer": lambda device, card: device.answer(card, 1 + card % 4),
    "suspend": lambda device, card: device.col.sched.suspend_cards([card]),
    "bury": lambda device, card: device.col.sched.bury_cards([card]),
    "flag": lambda device, card: device.col.set_user_flag_for_cards(1 + card % 7, [card]),
    "move": lambda device, card: device.col.set_deck([card], device.col.decks.id("other")),
    "reset": lambda device, card: device.col.sched.schedule_cards_as_new([card]),
    "set date": lambda device, card: device.col.sched.set_due_date([card], "77"),
}
ANSWERED = [Row(400, interval=400)]


class Device(SampleCollection):
    has_add_on = True

    def connect(self, endpoint, upload):
        self.auth = full_sync(self.col, endpoint, upload)

    def sync(self, auth=None, catch_up=True):
        exchange = partial(self.col.sync_collection, auth or self.auth, sync_media=False)
        output = sync_yielding(self.col, exchange) if self.has_add_on else exchange()
        assert output.required == output.NO_CHANGES, "a full sync was asked for"
        return self.has_add_on and catch_up and after_sync(self.view())

    def fail_to_sync(self):
        with pytest.raises(SyncError):
            self.sync(SyncAuth(hkey="wrong", endpoint=self.auth.endpoint))

    def change(self, kind, card, at):
        """As if at this second, so that a test need not wait between changes."""
        USERS_CHANGES[kind](self, card)
        if kind != "flag":
            self.col.db.execute("update cards set mod = ? where id = ?", at, card)

    def users_facts(self):
        """All that a change of the user's shows and that no write of ours may alter."""
        return self.table("cards", "id, flags, min(queue, 0), iif(odid, odid, did) = 1, type, reps")

    def dated_by_hand(self):
        return set(self.col.find_cards("prop:due=77 resched:1"))


@pytest.fixture
def endpoint(tmp_path):
    with sync_server(tmp_path / "server") as address:
        yield address


def connected(folder, endpoint, fill, fsrs=True, other_has_add_on=False):
    desktop = Device(folder / "desktop.anki2", fsrs)
    other = Device(folder / "other.anki2")
    other.has_add_on = other_has_add_on
    desktop.col.decks.id("other")
    cards = fill(desktop)
    desktop.switch_on()
    desktop.connect(endpoint, upload=True)
    other.connect(endpoint, upload=False)
    return desktop, other, cards


@pytest.fixture
def pair(tmp_path, endpoint):
    return partial(connected, tmp_path, endpoint)


def in_the_window(desktop):
    desktop.reschedule()


def then_a_crash(desktop):
    desktop.reschedule()
    desktop.reopen()


def then_undo_and_redo(desktop):
    desktop.reschedule()
    desktop.apply(
        plan_backlog(desktop.view(), None, title="Advance", tool=partial(advance, count=30))
    )
    desktop.col.undo()
    desktop.col.undo()
    desktop.col.redo()


def then_disabled(desktop):
    desktop.reschedule()
    end_undo(desktop.col)
    desktop.has_add_on = False


def by_command(desktop):
    assert main(["reschedule", str(desktop.close()), "--apply"]) == 0
    desktop.reopen()
    desktop.has_add_on = False


@pytest.mark.parametrize(
    "write", [in_the_window, then_a_crash, then_undo_and_redo, then_disabled, by_command]
)
@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_every_change_on_a_phone_wins_and_the_other_dates_arrive(pair, write, phone_syncs_first):
    desktop, phone, cards = pair(lambda sample: sample.add_studied(42, due=3000))
    for card, kind in zip(cards, list(USERS_CHANGES) * 3, strict=False):
        phone.change(kind, card, at=int(time.time()) - 60)
    changed = phone.table("cards", f"{SCHEDULING}, flags")[:21]
    write(desktop)
    ours = desktop.table("cards", f"{SCHEDULING}, flags")[21:]
    assert desktop.due(cards[-1]) != 3000
    for device in (phone, desktop, phone) if phone_syncs_first else (desktop, phone, desktop):
        device.sync(catch_up=False)
    for device in (desktop, phone):
        assert device.table("cards", f"{SCHEDULING}, flags") == changed + ours


@pytest.mark.parametrize("is_before_our_write", [True, False])
def test_a_change_here_keeps_its_place_among_changes_elsewhere(pair, is_before_our_write):
    desktop, phone, (older, newer) = pair(lambda sample: sample.add_studied(2, due=3000))
    if not is_before_our_write:
        desktop.reschedule()
    for card, at in ((older, 999), (newer, 1001)):
        desktop.change("move", card, at=1000)
        phone.change("suspend", card, at=at)
    if is_before_our_write:
        desktop.reschedule()
    for device in (phone, desktop, phone):
        device.sync()
    assert phone.table("cards", "did = 1, queue") == [[0, 2], [1, -1]]


def test_two_computers_that_date_the_same_cards_end_equal(pair):
    first, second, cards = pair(lambda sample: sample.add_studied(40), other_has_add_on=True)
    first.reschedule()
    first.col.set_user_flag_for_cards(1, cards)
    second.flatten(1)
    for device in (first, second, first):
        device.sync()
    assert first.cards() == second.cards()
    assert len(second.col.find_cards("flag:1")) == 40


def test_dates_that_sat_out_a_failed_sync_travel_with_the_next(pair):
    desktop, phone, _cards = pair(lambda sample: sample.add_studied(10, due=3000))
    desktop.reschedule()
    desktop.fail_to_sync()
    desktop.has_add_on = False
    desktop.sync()
    phone.sync()
    assert phone.cards() == desktop.cards()


def test_cards_answered_elsewhere_get_our_interval_and_no_others_move(pair):
    desktop, phone, cards = pair(lambda sample: sample.add_many([(ANSWERED, {"due": 0})] * 3))
    phone.answer(cards[0], 3)
    desktop.answer(cards[1], 3)
    phone.sync()
    own = desktop.cards()[1:]
    assert desktop.sync().moved == 1
    assert desktop.cards()[1:] == own
    assert desktop.reschedule(np.array(cards[:1])).is_empty


def test_own_answers_stay_put_after_a_sync_on_closing(pair):
    desktop, _phone, card = pair(lambda sample: sample.add(ANSWERED, due=0))
    desktop.answer(card, 3)
    desktop.sync(catch_up=False)
    desktop.reopen()
    assert desktop.sync().moved == 0


def test_answers_from_before_switching_on_keep_their_dates(pair):
    desktop, phone, card = pair(lambda sample: sample.add(ANSWERED, due=0))
    phone.answer(card, 3)
    desktop.col.set_deck([card], desktop.add_deck("later"))
    desktop.switch_on()
    phone.sync()
    assert desktop.sync().moved == 0


def test_new_cards_with_old_log_rows_are_untouched(pair):
    desktop, _phone, _cards = pair(lambda sample: sample.add_studied(5))
    desktop.add_many([([*learned(90), Row(80)], {"type": 0, "queue": 0, "reps": 0})] * 50)
    before = desktop.cards()
    desktop.sync()
    assert desktop.cards() == before


def test_rollback_works_after_a_phone_has_replaced_the_config(pair):
    desktop, phone, _cards = pair(lambda sample: sample.add_studied(50))
    before = desktop.cards()
    desktop.reschedule()
    desktop.sync()
    phone.col.set_config("anything", 1)
    phone.sync()
    desktop.sync()
    desktop.roll_back()
    assert desktop.cards() == before


def test_migration_yields_to_a_preset_edited_elsewhere(release_1, tmp_path, endpoint):
    desktop = Device(release_1.close())
    desktop.col.db.execute("update deck_config set mtime_secs = 1000")
    desktop.connect(endpoint, upload=True)
    phone = Device(tmp_path / "phone.anki2")
    phone.connect(endpoint, upload=False)
    phone.options(new={"perDay": 7})
    for device in (desktop, phone, desktop):
        device.sync(catch_up=False)
    assert desktop.view().presets[0].new_per_day == 7
    assert all(preset.settings.enabled for preset in desktop.view().presets)
    assert not [config for config in desktop.col.decks.all_config() if "sspMmc" in config]


def test_settings_reach_a_second_computer_that_changed_something_later(pair):
    first, second, _cards = pair(lambda sample: sample.add_studied(20), other_has_add_on=True)
    first.switch_on(balance=0.5)
    first.sync()
    second.col.set_config("anything", 1)
    for device in (second, first, second):
        device.sync()
    assert first.settings().balance == second.settings().balance == 0.5
    assert first.col.get_config("anything") == 1


def random_write(device, rng):
    def plan_exam():
        device.apply(device.plan_exam(days=int(rng.integers(3, 20))))

    def start_session():
        if device.view().presets.exams:
            device.start_session()

    def tidy():
        tidy_exams(device.col)

    def reschedule():
        device.switch_on(balance=float(rng.choice([-1, 0, 1])))
        device.apply(plan_reschedule(device.view()), undoable=rng.random() < 0.5)

    def undo():
        if device.col.undo_status().undo.startswith("SSP-MMC"):
            device.col.undo()

    writes = [
        reschedule,
        plan_exam,
        start_session,
        start_session,
        tidy,
        partial(device.flatten, 1),
        device.roll_back,
    ]
    writes += [reschedule, device.stop, undo, device.reopen]
    with suppress(UserError):  # nothing to roll back, or switched off
        writes[rng.integers(len(writes))]()


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 8))]
)
def test_random_sequences_lose_nothing_that_anki_alone_keeps(pair, tmp_path, seed):
    """A twin pair of devices gets the same changes and syncs, and no write of ours."""

    def fill(sample):
        return sample.add_studied(60, seed)

    fsrs = seed % 4 != 1
    *ours, cards = pair(fill, fsrs, other_has_add_on=seed % 2 == 0)
    (tmp_path / "twin").mkdir()
    with sync_server(tmp_path / "twin" / "server") as endpoint:
        *twins, _cards = connected(tmp_path / "twin", endpoint, fill, fsrs)
        twins[0].has_add_on = False
        rng = np.random.default_rng(seed)
        for step in range(1, 81):
            side = rng.integers(2)
            action = rng.choice(["change", "write", "sync", "fail"], p=[0.35, 0.35, 0.25, 0.05])
            if action == "change":
                for card in rng.choice(cards, 4, replace=False).tolist():
                    kind = rng.choice(list(USERS_CHANGES))
                    # Anki alone cannot settle two flags on one card, nor answer a hidden card.
                    is_hidden = twins[side].col.get_card(card).queue < 0
                    if (kind != "flag" or card % 2 == side) and not is_hidden:
                        ours[side].change(kind, card, at=1000 * step)
                        twins[side].change(kind, card, at=1000 * step)
            elif action == "write" and ours[side].has_add_on:
                random_write(ours[side], rng)
            elif action == "sync":
                ours[side].sync()
                twins[side].sync()
            elif action == "fail":
                ours[side].fail_to_sync()
        for device in (ours + twins) * 3:
            device.sync()
    assert ours[0].cards() == ours[1].cards() != twins[0].cards()
    assert ours[0].table("revlog", "id, cid, ease") == ours[1].table("revlog", "id, cid, ease")
    assert ours[0].users_facts() == ours[1].users_facts() == twins[0].users_facts()
    assert ours[0].dated_by_hand() >= twins[0].dated_by_hand() != set()
