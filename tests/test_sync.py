"""Our dates and sessions never harm a card on another device."""

import time

import numpy as np
import pytest

from devices import LONG_AGO, USERS_CHANGES, sync_in_turn
from sample_collection import SCHEDULING, Row, learned
from ssp_mmc.anki_io.session_decks import session_decks
from ssp_mmc.cli.main import main
from ssp_mmc.operations.exam import plan_end_of_exams, tidy_exams
from ssp_mmc.operations.reschedule import cards_to_move

ANSWERED = [Row(400, interval=400)]


def in_the_window(desktop):
    desktop.reschedule()


def then_a_crash_and_no_add_on(desktop):
    desktop.reschedule()
    desktop.reopen()
    desktop.has_add_on = False


def then_a_kill_in_the_sync(desktop):
    desktop.reschedule()
    desktop.be_killed_in_a_sync()
    desktop.has_add_on = False


def then_undo_and_redo(desktop):
    desktop.reschedule()
    desktop.delay(30)
    desktop.col.undo()
    desktop.col.undo()
    desktop.col.redo()


def by_command(desktop):
    assert main(["reschedule", str(desktop.close()), "--apply"]) == 0
    desktop.reopen()
    desktop.has_add_on = False


@pytest.mark.parametrize(
    "write",
    [
        in_the_window,
        then_a_crash_and_no_add_on,
        then_a_kill_in_the_sync,
        then_undo_and_redo,
        by_command,
    ],
)
@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_every_change_on_a_phone_wins_and_the_other_dates_arrive(devices, write, phone_syncs_first):
    desktop, phone, cards = devices(lambda sample: sample.add_studied(42, due=3000))
    for card, kind in zip(cards, list(USERS_CHANGES) * 3, strict=False):
        phone.change(kind, card, at=int(time.time()) - 60)
    changed = phone.table("cards", f"{SCHEDULING}, flags")[:21]
    write(desktop)
    ours = desktop.table("cards", f"{SCHEDULING}, flags")[21:]
    assert desktop.due(cards[-1]) != 3000
    for device in (phone, desktop, phone) if phone_syncs_first else (desktop, phone, desktop):
        device.sync(redate_answers=False)
    for device in (desktop, phone):
        assert device.table("cards", f"{SCHEDULING}, flags") == changed + ours


@pytest.mark.parametrize("is_before_our_write", [True, False])
def test_a_change_here_keeps_its_place_among_changes_elsewhere(devices, is_before_our_write):
    desktop, phone, (older, newer) = devices(lambda sample: sample.add_studied(2, due=3000))
    if not is_before_our_write:
        desktop.reschedule()
    # Our write takes one second off a change that is waiting to be sent.
    for card, seconds in ((older, 998), (newer, 1001)):
        desktop.change("move", card, at=LONG_AGO + 1000)
        phone.change("suspend", card, at=LONG_AGO + seconds)
    if is_before_our_write:
        desktop.reschedule()
    sync_in_turn(phone, desktop, phone)
    assert phone.table("cards", "did = 1, queue") == [[0, 2], [1, -1]]


@pytest.mark.parametrize("flagging", [0, 1])
def test_two_computers_that_date_the_same_cards_end_equal(devices, flagging):
    *both, cards = devices(lambda sample: sample.add_studied(40), others=[True])
    first, second = both
    first.reschedule()
    second.delay(1)
    both[flagging].col.set_user_flag_for_cards(1, cards[::2])
    sync_in_turn(first, second, first)
    assert first.cards() == second.cards()
    assert sorted(second.col.find_cards("flag:1")) == cards[::2]


def test_a_write_after_a_sync_that_was_cut_off_leaves_the_devices_equal(devices):
    desktop, phone, _cards = devices(lambda sample: sample.add_studied(40))
    desktop.delay(3)
    desktop.be_killed_in_a_sync()
    desktop.delay(3)
    sync_in_turn(desktop, phone, desktop)
    assert desktop.cards() == phone.cards()


def test_a_failed_sync_changes_nothing_and_a_phones_preference_stays(devices):
    desktop, phone, _cards = devices(lambda sample: sample.add_studied(10, due=3000))
    desktop.reschedule()
    phone.col.set_config("collapseTime", 77)
    phone.sync()
    desktop.delay(1)
    before = desktop.table("cards"), desktop.table("col"), desktop.col.all_config()
    desktop.fail_to_sync()
    assert (desktop.table("cards"), desktop.table("col"), desktop.col.all_config()) == before
    assert desktop.col.undo_status().undo.startswith("SSP-MMC")
    sync_in_turn(desktop, phone)
    assert desktop.col.get_config("collapseTime") == phone.col.get_config("collapseTime") == 77
    assert phone.cards() == desktop.cards()


def test_cards_answered_elsewhere_get_our_interval_and_no_others_move(devices):
    desktop, phone, cards = devices(lambda sample: sample.add_many([(ANSWERED, {"due": 0})] * 3))
    phone.answer(cards[0], 3)
    desktop.answer(cards[1], 3, desktop.buttons(cards[1]))
    phone.sync()
    own = desktop.cards()[1:]
    assert desktop.sync().moved == 1
    assert desktop.cards()[1:] == own
    assert desktop.reschedule(np.array(cards[:1])).is_empty


def test_a_phones_answer_after_one_of_ours_gets_our_interval(devices):
    desktop, phone, card = devices(lambda sample: sample.add(ANSWERED, due=0), balance=1)
    desktop.answer(card, 2, desktop.buttons(card))
    sync_in_turn(desktop, phone)
    phone.answer(card, 4)
    phone.sync()
    assert desktop.sync().moved == 1


def test_other_custom_data_stays_and_never_overflows(sample):
    roomy, full = sample.add_many([(ANSWERED, {"due": 0})] * 2)
    sample.switch_on()
    for card_id, text in ((roomy, "a"), (full, "a" * 90)):
        card = sample.col.get_card(card_id)
        card.custom_data = f'{{"x":"{text}"}}'
        sample.col.update_card(card)
        sample.answer(card_id, 3, sample.buttons(card_id))
        card.load()
        assert f'"x":"{text}"' in card.custom_data
        assert ("sspIvl" in card.custom_data) == (card_id == roomy)


def test_another_computer_leaves_our_answers_and_later_moves_alone(devices):
    first, second, cards = devices(lambda sample: sample.add_studied(80, due=0), others=[True])
    # The second computer would give very different intervals.
    second.switch_on(balance=1)
    for card in cards[:40]:
        first.answer(card, 3, first.buttons(card))
    for card in cards[40:]:
        first.answer(card, 3)
    to_move = cards_to_move(first.view(), first.view().all_cards)
    places = np.arange(20, len(to_move.builder.dates.due))
    to_move.builder.dates.move(places, to_move.builder.dates.due[places] + 500)
    first.apply(to_move.plan("Delay"))
    dates = first.cards()
    first.sync()
    assert second.sync().moved == 0
    assert second.cards() == dates


def test_answers_from_before_switching_on_keep_their_dates(devices):
    desktop, phone, card = devices(lambda sample: sample.add(ANSWERED, due=0))
    phone.answer(card, 3)
    desktop.col.set_deck([card], desktop.add_deck("later"))
    desktop.switch_on()
    phone.sync()
    assert desktop.sync().moved == 0


def test_new_cards_with_old_log_rows_are_untouched(devices):
    desktop, _phone, _cards = devices(lambda sample: sample.add_studied(5))
    desktop.add_many([([*learned(90), Row(80)], {"type": 0, "queue": 0, "reps": 0})] * 50)
    before = desktop.cards()
    desktop.sync()
    assert desktop.cards() == before


@pytest.mark.parametrize("has_add_on", [True, False])
def test_rollback_works_after_a_phone_has_replaced_the_config(devices, has_add_on):
    desktop, phone, _cards = devices(lambda sample: sample.add_studied(50))
    before = desktop.cards()
    desktop.reschedule()
    phone.col.set_config("anything", 1)
    phone.sync()
    desktop.has_add_on = has_add_on
    desktop.sync()
    desktop.roll_back()
    assert desktop.cards() == before


def end_by_a_click(desktop):
    desktop.apply(plan_end_of_exams(desktop.view(), desktop.view().presets.exams))


def end_by_itself(desktop):
    desktop.let_exams_pass()
    tidy_exams(desktop.col)


@pytest.fixture
def in_a_session(devices):
    desktop, phone, _cards = devices(lambda sample: sample.add_studied(60))
    desktop.apply(desktop.plan_exam(days=3))
    desktop.start_session()
    desktop.sql("update decks set mtime_secs = mtime_secs - 100 where usn < 0")
    sync_in_turn(desktop, phone)
    return desktop, phone


@pytest.mark.parametrize("end", [end_by_a_click, end_by_itself])
@pytest.mark.parametrize("rebuilds", [False, True])
@pytest.mark.parametrize("phone_syncs_first", [True, False])
def test_cards_that_a_phone_failed_in_a_session_go_home(
    in_a_session, end, rebuilds, phone_syncs_first
):
    desktop, phone = in_a_session
    (deck,) = session_decks(phone.col)
    if rebuilds:
        phone.col.sched.rebuild_filtered_deck(deck.id)
    failed = sorted(phone.col.decks.cids(deck.id)[:10])
    end(desktop)
    # The phone's answers change the deck later than this, so its version of the deck wins.
    desktop.sql("update decks set mtime_secs = mtime_secs - 50 where id = ?", deck.id)
    for card in failed:
        phone.answer(card, 1)
    for device in [phone, desktop] * 3 if phone_syncs_first else [desktop, phone] * 3:
        device.sync()
        assert not device.cards_in_missing_decks()
    assert desktop.cards() == phone.cards()
    assert not phone.col.find_cards("deck:filtered")
    assert sorted(phone.col.find_cards("is:learn deck:Default")) == failed
    assert phone.col.sched.rebuild_filtered_deck(deck.id).count == 0


def test_a_closed_deck_is_deleted_after_a_month_and_late_cards_still_go_home(in_a_session):
    desktop, phone = in_a_session
    (deck,) = session_decks(phone.col)
    card = phone.col.decks.cids(deck.id)[0]
    phone.answer(card, 1)
    end_by_a_click(desktop)
    for days, decks_left in ((29, 1), (1, 0)):
        closed = desktop.col.decks.get(deck.id)
        closed["sspMmc"]["day"] -= days
        desktop.col.decks.update_dict(closed)
        tidy_exams(desktop.col)
        assert len(session_decks(desktop.col)) == decks_left
    sync_in_turn(phone, desktop, desktop, phone)
    assert phone.col.find_cards("is:learn deck:Default") == [card]
    assert (phone.cards_in_missing_decks(), desktop.cards()) == ([], phone.cards())


def test_a_closed_deck_that_the_user_reuses_is_theirs(in_a_session):
    desktop, _phone = in_a_session
    (closed,) = session_decks(desktop.col)
    end_by_a_click(desktop)
    deck = desktop.col.sched.get_or_create_filtered_deck(closed.id)
    deck.config.search_terms[0].search = "is:review"
    deck.config.search_terms[0].limit = 5
    desktop.col.sched.add_or_update_filtered_deck(deck)
    desktop.sync()
    assert (len(desktop.col.decks.cids(closed.id)), session_decks(desktop.col)) == (5, [])
