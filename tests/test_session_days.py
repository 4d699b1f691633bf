"""Every computer gives credit for a catch-up session, wherever it was started."""

import pytest

from devices import sync_in_turn
from ssp_mmc.cli.main import main
from ssp_mmc.operations import effect
from ssp_mmc.storage.session_days import add_session_days, session_days


def add_backlog(sample):
    return sample.add_studied(200, due=-5)


def test_results_on_another_computer_credit_the_session(devices, monkeypatch):
    first, second, cards = devices(add_backlog, others=[True], keeps_up=False)
    first.catch_up(minutes=2)
    first.answer(cards[0], 3)
    sync_in_turn(first, second)
    second.pass_a_day()

    credited = []
    monkeypatch.setattr(effect, "estimate_effect", lambda *given: credited.append(given[4]))
    effect.total_effect(second.view())
    assert [got.session_days for got in credited] == [{0}]


def test_no_day_is_lost_when_a_sync_replaces_the_config(devices):
    first, second, phone, _cards = devices(add_backlog, others=[True, False], keeps_up=False)
    first.catch_up(minutes=2)
    add_session_days(second.col, [second.today - 3])
    phone.col.set_config("anything", 1)
    sync_in_turn(phone, first, second, first)
    assert session_days(first.col) == session_days(second.col) == {first.today, first.today - 3}


def test_a_session_from_the_command_counts_and_one_for_an_exam_does_not(sample):
    add_backlog(sample)
    for flags, count in ((["--exam-in", "9", "--minutes-per-day", "5"], 0), (["--catch-up"], 1)):
        assert main(["reschedule", str(sample.close()), "--apply", *flags]) == 0
        sample.reopen()
        assert len(session_days(sample.col)) == count


@pytest.mark.parametrize(
    "stored", [[], "text", {"latest": 5}, {"version": 1, "latest": 5, "bits": "xyz"}]
)
def test_damaged_days_are_replaced_and_a_year_is_kept(sample, stored):
    sample.col.set_config("sspMmcSessions", stored)
    assert not session_days(sample.col)
    assert add_session_days(sample.col, [634, 635, 1000])
    assert session_days(sample.col) == {635, 1000}
    assert not add_session_days(sample.col, [634, 1000])
