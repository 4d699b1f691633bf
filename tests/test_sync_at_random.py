"""Two computers and a phone live at random, beside three twins that never have the add-on."""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial

import numpy as np
import pytest

from devices import LONG_AGO, USERS_CHANGES, connected, sync_in_turn
from in_anki.sync_server import sync_server
from ssp_mmc.anki_io.session_decks import session_decks
from ssp_mmc.errors import UserError
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.backlog import plan_break
from ssp_mmc.operations.exam import plan_end_of_exams, tidy_exams
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.operations.sync import repair

PHONE = 2
STEPS = 100
# Each of our writes puts a card's time back by up to 18 minutes, so changes are further apart.
SECONDS_A_STEP = 100_000
ACTIONS = {
    "change_cards": 0.2,
    "edit_preset": 0.05,
    "change_preference": 0.05,
    "write": 0.35,
    "sync": 0.22,
    "sync_without_add_on": 0.05,
    "fail_to_sync": 0.04,
    "be_killed_in_a_sync": 0.04,
}


def write_at_random(device, rng):
    def reschedule():
        balance = float(rng.choice([-1, 0, 1]))
        on_phones = bool(device.col.get_config("fsrs") and rng.integers(2))
        device.switch_on(balance=balance, on_phones=on_phones)
        device.apply(plan_reschedule(device.view()), undoable=rng.random() < 0.5)

    def change_steps():
        device.switch_on(former_steps=None if device.settings().former_steps else StepOptions())

    def start_session():
        if not device.view().presets.exams:
            device.apply(device.plan_exam(days=int(rng.integers(3, 20))))
        device.start_session()

    def end_exams():
        device.apply(plan_end_of_exams(device.view(), device.view().presets.exams))

    def let_exams_end():
        device.let_exams_pass()
        tidy_exams(device.col)

    def take_a_break():
        first = device.view().clock.date + timedelta(int(rng.integers(1, 9)))
        device.apply(plan_break(device.view(), "", first=first, last=first + timedelta(3)))

    def undo():
        if device.col.undo_status().undo.startswith("SSP-MMC"):
            device.col.undo()

    writes = [reschedule, reschedule, change_steps, start_session, start_session, end_exams]
    writes += [let_exams_end, take_a_break, partial(device.delay, 1), device.roll_back]
    writes += [partial(device.spread, 5), device.catch_up, device.move_waiting_cards]
    writes += [device.stop, undo, device.reopen]
    repair(device.col)  # The add-on does this when Anki starts, which may follow a sync without it.
    with suppress(UserError):  # There may be nothing to roll back, or the preset may be off.
        writes[rng.integers(len(writes))]()


class Lives:
    def __init__(self, ours, twins, cards, seed):
        self.ours = ours
        self.twins = twins
        self.cards = cards
        self.rng = np.random.default_rng(seed)
        self.now = LONG_AGO

    def step(self):
        self.now += SECONDS_A_STEP
        side = int(self.rng.integers(3))
        action = self.rng.choice(list(ACTIONS), p=list(ACTIONS.values()))
        if hasattr(self, action):
            getattr(self, action)(side)
        else:
            self.on_both(side, action)
        for device in self.ours:
            assert not device.cards_in_missing_decks()

    def on_both(self, side, action):
        ours, twin = self.ours[side], self.twins[side]
        # Any sync that sends something makes the server's preferences newer than a phone's unsent
        # ones. So the twin gets something to send too, without becoming the later side.
        if has_something_to_send(ours) and not has_something_to_send(twin):
            twin.col.db.execute("update col set mod = mod + 1")
        getattr(ours, action)()
        getattr(twin, action)()
        time.sleep(0.03)  # Anki compares the devices' milliseconds.

    def change_cards(self, side):
        for card in self.rng.choice(self.cards, 4, replace=False).tolist():
            kind = self.rng.choice(list(USERS_CHANGES))
            is_hidden = self.twins[side].col.get_card(card).queue < 0
            if not is_hidden and (kind != "flag" or self.may_flag(side, card)):
                self.ours[side].change(kind, card, at=self.now)
                self.twins[side].change(kind, card, at=self.now)
        time.sleep(0.03)

    def may_flag(self, side, card):
        """A flag has no time of its own, so it cannot win against every other version."""
        is_ours_here = self.mod(self.ours[side], card) != self.mod(self.twins[side], card)
        # Anki alone cannot settle two flags on one card, so each card has one device for that.
        return card % 3 == side and not is_ours_here

    @staticmethod
    def mod(device, card):
        return device.col.get_card(card).mod

    def edit_preset(self, side):
        limit = int(self.rng.integers(60, 999))
        for device in (self.ours[side], self.twins[side]):
            device.edit_preset(self.now, maxTaken=limit)
        time.sleep(0.03)

    def change_preference(self, side):
        for device in (self.ours[side], self.twins[side]):
            device.col.set_config("collapseTime", self.now)
        time.sleep(0.03)

    def write(self, side):
        if side != PHONE:
            write_at_random(self.ours[side], self.rng)


def has_something_to_send(device):
    return device.table("col", "mod != ls") == [[True]]


def users_facts(device):
    """All that shows a change of the user's, and that no write of ours may alter."""
    cards = device.table("cards", "id, flags, min(queue, 0), iif(odid, odid, did) = 1, type, reps")
    limit = device.col.decks.get_config(1)["maxTaken"]
    return cards, limit, device.col.get_config("collapseTime")


def everything(device):
    settings = [device.col.get_config(key, None) for key in ("sspMmc", "cardStateCustomizer")]
    presets = [config | {"usn": 0} for config in device.col.decks.all_config()]
    decks = [deck.id for deck in session_decks(device.col)]
    return device.cards(), device.table("revlog", "id, cid, ease"), settings, presets, decks


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 24))]
)
def test_nothing_is_lost_that_anki_alone_keeps(devices, tmp_path, seed):
    def fill(sample):
        return sample.add_studied(60)

    fsrs = seed % 4 != 1
    *ours, cards = devices(fill, fsrs, others=[True, False])
    (tmp_path / "twin").mkdir()
    with sync_server(tmp_path / "twin" / "server") as endpoint:
        *twins, _cards = connected(tmp_path / "twin", endpoint, fill, fsrs, others=[False, False])
        twins[0].has_add_on = False
        lives = Lives(ours, twins, cards, seed)
        for _ in range(STEPS):
            lives.step()
        for side in [0, 1, 2] * 2 + [0, 0, 1, 1, 2]:
            lives.on_both(side, "sync")
        sync_in_turn(*ours)

    assert everything(ours[0]) == everything(ours[1]) == everything(ours[2])
    assert ours[0].cards() != twins[0].cards()
    assert users_facts(ours[0]) == users_facts(twins[0])
    by_hand = [set(own[0].col.find_cards("prop:due=777 resched:1")) for own in (ours, twins)]
    assert by_hand[0] >= by_hand[1]
    preset = ours[0].view().presets[0]
    assert preset.is_on or preset.steps == StepOptions()
