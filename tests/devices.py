"""Collections that sync through Anki's own server, on loopback."""

import shutil
from dataclasses import replace

import pytest
from anki.errors import SyncError
from anki.sync import SyncAuth

from in_anki.sync_server import full_sync
from sample_collection import SampleCollection
from ssp_mmc.operations.answered_elsewhere import after_sync
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import CollectionView, load_presets
from ssp_mmc.operations.exam import tidy_exams
from ssp_mmc.operations.sync import before_sync, must_mention_phone, repair, resend_dropped_choices

USERS_CHANGES = {
    "answer": lambda device, card: device.answer(card, 1 + card % 4),
    "suspend": lambda device, card: device.col.sched.suspend_cards([card]),
    "bury": lambda device, card: device.col.sched.bury_cards([card]),
    "flag": lambda device, card: device.col.set_user_flag_for_cards(1 + card % 7, [card]),
    "move": lambda device, card: device.col.set_deck([card], device.col.decks.id("other")),
    "reset": lambda device, card: device.col.sched.schedule_cards_as_new([card]),
    "set date": lambda device, card: device.col.sched.set_due_date([card], "777"),
}
LONG_AGO = 1_000_000


class Device(SampleCollection):
    has_add_on = True
    times_told = 0  # That a phone keeps sending back an outdated script.

    def connect(self, endpoint, upload):
        self.auth = full_sync(self.col, endpoint, upload)

    def sync(self, auth=None, redate_answers=True):
        """Does around Anki's sync what the add-on's hooks do."""
        if self.has_add_on:
            before_sync(self.col)
        output = self.col.sync_collection(auth or self.auth, sync_media=False)
        assert output.required == output.NO_CHANGES, "a full sync was asked for"
        if not self.has_add_on:
            return None
        resend_dropped_choices(self.col, self.sync_without_add_on)
        repair(self.col)
        self.times_told += must_mention_phone(self.col)
        if not redate_answers:
            return None
        applied = after_sync(CollectionView(self.col, accept_stale=True))
        self.update_phones()
        tidy_exams(self.col)
        return applied

    def sync_without_add_on(self):
        self.col.sync_collection(self.auth, sync_media=False)

    def fail_to_sync(self):
        with pytest.raises(SyncError):
            self.sync(SyncAuth(hkey="wrong", endpoint=self.auth.endpoint))

    def be_killed_in_a_sync(self):
        """The server has taken everything, and this device never hears of that."""
        self.reopen()
        before = shutil.copyfile(self.path, self.path.with_suffix(".before"))
        if self.has_add_on:
            before_sync(self.col)
        self.sync_without_add_on()
        shutil.copyfile(before, self.close())
        self.reopen()

    def change(self, kind, card, at):
        """Changes a card as if at this second, so that a test need not wait between changes."""
        USERS_CHANGES[kind](self, card)
        if kind != "flag":
            self.sql("update cards set mod = ? where id = ?", at, card)

    def edit_preset(self, at, **changes):
        self.options(**changes)
        self.sql("update deck_config set mtime_secs = ? where id = 1", at)

    def sql(self, *statement):
        self.col.db.transact(lambda: self.col.db.execute(*statement))

    def let_exams_pass(self):
        """Today cannot move on, so their dates move into the past, unseen by the merge."""

        def passed(preset):
            exams = tuple(replace(exam, date="2020-01-01") for exam in preset.settings.exams)
            return replace(preset.settings, exams=exams)

        if changes := load_presets(self.col).changes(passed):
            save_settings(self.col, changes, automatic=True)

    def cards_in_missing_decks(self):
        return self.col.db.list("select id from cards where did not in (select id from decks)")


def connected(folder, endpoint, fill, fsrs=True, others=(False,), **settings):
    """A computer, the other devices and the cards. `others` says which have the add-on."""
    first = Device(folder / "first.anki2", fsrs)
    first.col.decks.id("other")
    cards = fill(first)
    first.sql("update cards set mod = ?", LONG_AGO)
    first.sql("update deck_config set mtime_secs = ?", LONG_AGO)
    first.switch_on(**settings)
    first.connect(endpoint, upload=True)
    devices = [first]
    for number, has_add_on in enumerate(others):
        devices.append(Device(folder / f"other-{number}.anki2"))
        devices[-1].has_add_on = has_add_on
        devices[-1].connect(endpoint, upload=False)
    return *devices, cards


def sync_in_turn(*devices):
    for device in devices:
        device.sync()
