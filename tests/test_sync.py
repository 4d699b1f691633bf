"""Two collections and Anki's own sync server, on loopback."""

import time
from contextlib import suppress

import numpy as np
import pytest

from in_anki.sync_server import full_sync, sync_server
from shelf import Row, Shelf, learned
from ssp_mmc.collection.phones import wanted_script
from ssp_mmc.collection.script_slot import set_script
from ssp_mmc.collection.sync_marks import before_sync
from ssp_mmc.collection.upkeep import after_sync
from ssp_mmc.errors import UserError


class Device(Shelf):
    def connect(self, endpoint, upload):
        self.auth = full_sync(self.col, endpoint, upload)

    def sync(self, with_add_on=True):
        before_sync(self.col)
        result = self.col.sync_collection(self.auth, sync_media=False)
        assert result.required == result.NO_CHANGES, "a full sync was asked for"
        return with_add_on and after_sync(self.study())


@pytest.fixture
def endpoint(tmp_path):
    with sync_server(tmp_path / "server") as address:
        yield address


@pytest.fixture
def pair(tmp_path, endpoint):
    def connect(fill, fsrs=True):
        desktop = Device(tmp_path / "desktop.anki2", fsrs)
        other = Device(tmp_path / "other.anki2")
        cards = fill(desktop)
        desktop.switch_on()
        desktop.connect(endpoint, upload=True)
        other.connect(endpoint, upload=False)
        return desktop, other, cards

    return connect


def a_second_later():
    """Sync tells the newer row by whole seconds."""
    time.sleep(1.02 - time.time() % 1)


@pytest.mark.parametrize("fsrs", [True, False])
@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_a_lapse_on_the_phone_survives_a_later_reschedule(pair, fsrs, phone_syncs_first):
    desktop, phone, card = pair(
        lambda shelf: shelf.add([*learned(90), Row(80), Row(5, interval=30)], due=900), fsrs
    )
    phone.answer(card, 1)
    lapsed = phone.col.get_card(card)
    a_second_later()
    assert len(desktop.reschedule().moves) == 1
    if not phone_syncs_first:
        desktop.sync()
    phone.sync(with_add_on=False)
    a_second_later()
    assert desktop.sync().repaired == 1
    desktop.sync()
    phone.sync(with_add_on=False)
    for device in (desktop, phone):
        found = device.col.get_card(card)
        assert (found.type, found.queue, found.reps, found.lapses) == (3, 1, lapsed.reps, 1)
        assert found.due == pytest.approx(lapsed.due, abs=200)
        assert not fsrs or found.memory_state.stability == pytest.approx(
            device.col.compute_memory_state(card).stability, rel=1e-2
        )


def test_a_reschedule_repairs_a_lost_lapse_without_the_add_on(shelf):
    card = shelf.add([*learned(90), Row(80), Row(0, 1, interval=-600)], due=50, reps=3)
    shelf.switch_on()
    assert len(shelf.reschedule().repairs) == 1
    assert (shelf.col.get_card(card).type, shelf.col.get_card(card).lapses) == (3, 1)
    assert shelf.reschedule().is_empty


def test_cards_answered_elsewhere_get_our_interval_and_no_others_move(pair):
    desktop, phone, cards = pair(
        lambda shelf: shelf.add_many([([Row(400, interval=400)], {"due": 0})] * 3)
    )
    phone.answer(cards[0], 3)
    desktop.answer(cards[1], 3)
    phone.sync(with_add_on=False)
    own = desktop.cards()[1:]
    assert desktop.sync().moved == 1
    assert desktop.cards()[1:] == own
    assert desktop.reschedule(np.array(cards[:1])).is_empty


def test_own_answers_stay_put_after_a_sync_on_closing(pair):
    desktop, _phone, card = pair(lambda shelf: shelf.add([Row(400, interval=400)], due=0))
    desktop.answer(card, 3)
    desktop.sync(with_add_on=False)
    desktop.reopen()
    assert desktop.sync().moved == 0


def test_answers_from_before_switching_on_keep_their_dates(pair):
    desktop, phone, card = pair(lambda shelf: shelf.add([Row(400, interval=400)], due=0))
    phone.answer(card, 3)
    desktop.col.set_deck([card], desktop.add_deck("later"))
    desktop.switch_on()
    phone.sync(with_add_on=False)
    assert desktop.sync().moved == 0


def test_settings_follow_to_a_second_desktop_and_an_old_script_is_put_right(pair):
    first, second, _cards = pair(lambda shelf: shelf.add_studied(20))
    first.switch_on(on_phones=True)
    set_script(first.col, wanted_script(first.study()))
    first.sync(), second.sync()
    old = second.col.get_config("cardStateCustomizer")
    a_second_later()
    first.switch_on(balance=0.5)
    set_script(first.col, wanted_script(first.study()))
    current = first.col.get_config("cardStateCustomizer")
    first.sync()
    a_second_later()
    second.col.set_config("anything", 1)
    second.sync(), first.sync()
    assert second.study().presets[0].settings.balance == 0.5
    assert first.col.get_config("cardStateCustomizer") == old != current
    set_script(first.col, wanted_script(first.study()))
    assert first.col.get_config("cardStateCustomizer") == current


@pytest.mark.parametrize("seed", range(3))
def test_random_sequences_lose_no_review_and_end_equal(pair, seed):
    *devices, cards = pair(
        lambda shelf: shelf.add_studied(30, seed) + shelf.add_new(4), fsrs=seed != 1
    )
    rng = np.random.default_rng(seed)
    started = len(devices[0].table("revlog"))
    answers = 0
    for _ in range(24):
        a_second_later()
        device = devices[rng.integers(2)]
        action = rng.choice(["answer", "reschedule", "roll back", "sync"])
        if action == "answer":
            for card in rng.choice(cards, 6, replace=False).tolist():
                device.answer(
                    card,
                    int(rng.integers(1, 5)),
                    device.buttons(card) if rng.random() < 0.5 else None,
                )
                answers += 1
        elif action == "reschedule":
            device.switch_on(balance=float(rng.choice([-1, 0, 1])))
            device.reschedule()
        elif action == "roll back":
            with suppress(UserError):
                device.roll_back()
        else:
            device.sync()
    for device in devices * 3:
        a_second_later()
        device.sync()
    first, second = devices
    assert first.cards() == second.cards()
    assert first.table("revlog", "id, cid, ease") == second.table("revlog", "id, cid, ease")
    assert len(first.table("revlog")) == started + answers
    for card in cards:
        logged = first.col.db.list("select ivl from revlog where cid = ? order by id", card)
        found = first.col.get_card(card)
        assert found.reps >= len(logged)
        assert not logged or (found.type == 2) == (logged[-1] > 0)
