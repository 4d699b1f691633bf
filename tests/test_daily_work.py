"""An ordinary day's work reads only the cards answered lately, and finds what a full read would."""

import shutil

import numpy as np
import pytest

from living import Life
from sample_collection import Row, learned
from ssp_mmc.dates.room import has_backlog, usual_day
from ssp_mmc.operations import collection
from ssp_mmc.operations.costly_cards import find_costly_cards
from ssp_mmc.operations.decks_behind import DecksBehind
from ssp_mmc.operations.effect import total_effect
from ssp_mmc.operations.estimates import EFFECT, KeptEstimates
from ssp_mmc.operations.self_check import check_predictions, count_predictions
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.storage.folder import folder_of, read_cache, write_cache
from ssp_mmc.storage.journal import update_journal


@pytest.fixture
def rows_read(monkeypatch):
    """Lists the number of rows in each read of the review log."""
    counts = []
    read_revlog = collection.read_revlog

    def counting(col, card_ids):
        log = read_revlog(col, card_ids)
        counts.append(len(log.card))
        return log

    monkeypatch.setattr(collection, "read_revlog", counting)
    return counts


@pytest.fixture
def learner(sample):
    """Has studied with fewer steps for twelve days, with the self-check run each morning."""
    sample.add_studied(200)
    sample.add_new(60)
    add_subdecks(sample)
    slow = [Row(day, 1, interval=1, taken_ms=55_001) for day in range(30, 1, -2)]
    sample.add([*learned(31), *slow], due=30)
    sample.options(new={"perDay": 4})
    sample.switch_on(former_steps=sample.view().presets[0].steps)
    life = Life(sample)
    for _ in range(12):
        life.study([1])
        life.sleep()
        check_predictions(view_of(sample))
    return sample


def add_subdecks(sample):
    """Anki lists decks in a random order, which must not make a kept result look outdated."""
    for name in "abcdef":
        sample.col.decks.id(f"Default::{name}")


def view_of(sample):
    return collection.CollectionView(sample.col, accept_stale=True)


def sums(sample):
    (own,) = count_predictions(view_of(sample)).values()
    return own.sums


def assert_equals_a_full_count(sample):
    def forget_sums(journal):
        for own in journal.predictions.values():
            own.sums = {}
            own.counted_day = 0

    running = sums(sample)
    update_journal(folder_of(sample.path), forget_sums)
    assert running == sums(sample)
    check_predictions(view_of(sample))
    return running


def receive_answers(sample, days_ago):
    sample.add_many([([*learned(days_ago + 2), Row(days_ago, 1)], {"due": 9})] * 5)


def solve_again(sample):
    view = sample.view()
    policy_of(view, view.presets[0])
    view.store.save()


def daily_work(sample):
    """Does what Anki does when it starts, with nothing in memory from the day before."""
    view = view_of(sample)
    estimates = KeptEstimates()
    check_predictions(view)
    DecksBehind().find(view)
    return estimates.effect(view), estimates.costly_cards(view).cards


def test_the_running_sums_equal_a_full_count(learner):
    at_first = assert_equals_a_full_count(learner)
    assert any(at_first.values())

    receive_answers(learner, days_ago=8)
    assert assert_equals_a_full_count(learner) != at_first

    learner.col.db.execute("delete from revlog where cid in (select id from cards where ivl = 10)")
    after_removal = assert_equals_a_full_count(learner)

    very_slow = [Row(day, taken_ms=50_001) for day in (90, 80, 60)]
    learner.add_many([(very_slow, {"due": 50})] * 600)
    solve_again(learner)
    assert assert_equals_a_full_count(learner) != after_removal


def test_a_journal_without_row_counts_is_counted_again(learner):
    expected = sums(learner)
    path = folder_of(learner.path) / "journal.json"
    stored = read_cache(path, 1, dict)
    for own in stored["predictions"].values():
        del own["log_rows"], own["speed_measure"]
    write_cache(path, 1, stored)
    assert sums(learner) == expected


def test_the_rows_read_do_not_grow_with_the_log(learner, rows_read):
    daily_work(learner)
    Life(learner).study([1])
    learner.pass_a_day()
    learner.add_many([([Row(300)], {"due": 0})] * 30)
    folder = folder_of(learner.path)
    last_night = shutil.copytree(folder, folder.with_name("last-night"))

    def rows_of_the_morning():
        shutil.copytree(last_night, folder, dirs_exist_ok=True)
        rows_read.clear()
        daily_work(learner)
        return sum(rows_read)

    rows = rows_of_the_morning()
    assert 0 < rows < learner.col.db.scalar("select count() from revlog") / 4
    learner.add_many([([Row(day) for day in range(900, 100, -40)], {"due": 50})] * 500)
    assert rows_of_the_morning() == rows


def test_kept_estimates_equal_new_ones_and_are_renewed_in_time(learner, rows_read):
    def new_estimates():
        return total_effect(view_of(learner)), find_costly_cards(view_of(learner)).cards

    def assert_renewed():
        assert daily_work(learner) == new_estimates()

    at_first = new_estimates()
    assert all(at_first)
    assert daily_work(learner) == at_first
    learner.pass_a_day()
    assert daily_work(learner) == at_first != new_estimates()

    receive_answers(learner, days_ago=3)
    assert_renewed()
    learner.switch_on(balance=0.5, former_steps=learner.settings().former_steps)
    assert_renewed()
    for _ in range(7):
        learner.pass_a_day()
    assert_renewed()
    learner.pass_a_day()
    EFFECT.save(view_of(learner), total_effect(view_of(learner)))
    assert daily_work(learner)[0] == new_estimates()[0]

    costliest = daily_work(learner)[1][0]
    learner.col.sched.suspend_cards([costliest.id])
    assert costliest not in daily_work(learner)[1]


def test_an_estimate_that_cannot_be_saved_is_made_only_once(learner, rows_read):
    (folder_of(learner.path) / "estimates").touch()
    estimates = KeptEstimates()
    effect = estimates.effect(view_of(learner))
    rows_read.clear()
    assert effect
    assert estimates.effect(view_of(learner)) == effect
    assert not rows_read


@pytest.mark.parametrize(("days_away", "overdue"), [(0, 50), (0, 51), (40, 50), (40, 51)])
def test_the_quick_look_finds_the_same_backlog_as_the_whole_log(
    sample, rows_read, days_away, overdue
):
    month = [Row(days_away + day, interval=1) for day in range(10, 0, -1)]
    sample.add_many([(month, {"due": 5})] * 50)
    sample.add_many([([Row(200)], {"due": -3})] * overdue)
    sample.switch_on()
    snapshot = sample.view().all_cards
    is_behind = np.any(has_backlog(snapshot, usual_day(snapshot), snapshot.cards.due))
    rows_read.clear()
    assert bool(DecksBehind().find(view_of(sample))) == is_behind == (overdue > 50)
    assert any(rows_read) == (is_behind or days_away > 0)


def test_a_backlog_is_forecast_only_once_a_day(sample, rows_read):
    add_subdecks(sample)
    sample.add_many([([Row(200)], {"due": -3})] * 60)
    sample.switch_on()
    decks_behind = DecksBehind()
    (at_first,) = decks_behind.find(view_of(sample))
    rows_read.clear()
    (again,) = decks_behind.find(view_of(sample))
    assert again.backlog == at_first.backlog
    assert not any(rows_read)
