"""Undo, cancel, backups, rollback records and crashes."""

import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from shelf import Shelf
from ssp_mmc.cli.opening import reading
from ssp_mmc.collection import records, writing
from ssp_mmc.collection.folder import folder_of
from ssp_mmc.collection.rescheduling import plan_reschedule
from ssp_mmc.errors import CancelledError, UserError
from ssp_mmc.planning.plan import Skip


@pytest.fixture
def cards(shelf, monkeypatch):
    monkeypatch.setattr(writing, "_CARDS_A_WRITE", 5)  # more writes than Anki has undo steps
    made = shelf.add_studied(200, due=3000)
    shelf.switch_on()
    return made


def stored(shelf):
    return records.list_records(folder_of(shelf.path))


def test_apply_is_one_undo_step_on_top_of_earlier_ones(shelf, cards):
    shelf.col.set_user_flag_for_cards(1, cards[:1])
    earlier = shelf.col.undo_status().undo
    before = shelf.cards()
    assert len(shelf.reschedule().moves) == 200
    shelf.col.undo()
    assert (shelf.cards(), shelf.col.undo_status().undo) == (before, earlier)


def test_other_fields_survive(shelf, cards):
    shelf.answer(cards[0], 3)
    card = shelf.col.get_card(cards[0])
    card.custom_data = '{"x":1}'
    card.due = shelf.today + 9000
    shelf.col.update_card(card)
    others = "id, nid, did, ord, type, queue, factor, reps, lapses, left, flags, data"
    before = shelf.table("cards", others)[0]
    assert cards[0] in shelf.reschedule().moves.card_id
    assert shelf.table("cards", others)[0] == before


def test_cancelling_leaves_nothing(shelf, cards):
    def cancel_half_way(done, _total):
        if done >= 100:
            raise CancelledError

    before = shelf.table("cards")
    with pytest.raises(CancelledError):
        writing.apply_plan(shelf.col, plan_reschedule(shelf.study()), progress=cancel_half_way)
    assert (shelf.table("cards"), stored(shelf), shelf.col.undo_status().redo) == (before, [], "")


def test_cards_that_changed_after_the_preview_are_left(shelf, cards):
    plan = plan_reschedule(shelf.study())
    shelf.answer(cards[0], 1)
    shelf.col.sched.set_due_date(cards[1:2], "3")
    shelf.col.remove_cards_and_orphaned_notes(cards[2:3])
    changed = shelf.cards()[:2]
    assert writing.apply_plan(shelf.col, plan).moved == 197
    assert shelf.cards()[:2] == changed


def test_yesterdays_preview_is_refused(shelf, cards):
    plan = plan_reschedule(shelf.study())
    shelf.pass_a_day()
    with pytest.raises(UserError, match="new day"):
        writing.apply_plan(shelf.col, plan)


@pytest.mark.parametrize("automatic", [False, True])
def test_the_backup_holds_the_old_dates(shelf, cards, tmp_path, automatic):
    before = shelf.table("cards")
    writing.apply_plan(shelf.col, plan_reschedule(shelf.study()), automatic=automatic)
    (backup,) = (tmp_path / "backups").glob("*.colpkg")
    with reading(backup) as col:
        assert col.db.all("select * from cards order by id") == before


def test_rollback_after_a_restart_spares_cards_answered_since(shelf, cards):
    before = shelf.cards()
    shelf.reschedule()
    shelf.reopen()
    shelf.answer(cards[0], 3)
    shelf.col.sched.set_due_date(cards[1:2], "3")
    shelf.col.remove_cards_and_orphaned_notes(cards[2:3])
    changed = shelf.cards()[:2]
    assert shelf.roll_back().skipped == {Skip.ANSWERED_SINCE: 2, Skip.DELETED: 1}
    assert shelf.cards() == changed + before[3:]


def test_rollbacks_go_back_one_reschedule_at_a_time(shelf, cards):
    stages = [shelf.cards()]
    for balance in (-1, 1):
        shelf.switch_on(balance=balance)
        shelf.reschedule()
        stages.append(shelf.cards())
    for stage in stages[-2::-1]:
        shelf.roll_back()
        assert shelf.cards() == stage
    with pytest.raises(UserError, match="no reschedule"):
        shelf.roll_back()


def test_records_are_bounded_and_automatic_ones_push_out_no_others(shelf, cards):
    plan = shelf.reschedule()
    for _ in range(records.MOST_RECORDS + 5):
        writing.apply_plan(shelf.col, plan, automatic=True)
    assert [record.is_automatic for record in stored(shelf)] == [True] * records.MOST_RECORDS + [
        False
    ]


def write_version(shelf, version, **changes):
    """Format 1, spelled out: whatever the code becomes, this file must stay readable."""
    card_id, due, interval, reps = shelf.table("cards", "id, due, ivl, reps")[0]
    touched = shelf.col.db.scalar("select max(id) from revlog where cid = ?", card_id)
    columns = {
        "card_id": card_id,
        "old_due": due - 7,
        "old_interval": 3,
        "new_due": due,
        "new_interval": interval,
        "reps": reps,
        "touched_ms": touched,
    }
    header = {
        "version": version,
        "created": shelf.col.crt,
        "title": "Reschedule",
        "count": 1,
        "exams": "[]",
    }
    path = folder_of(shelf.path) / "rollback" / "1798000000000-asked.npz"
    path.parent.mkdir(exist_ok=True)
    np.savez(
        path, **header | changes, **{name: np.array([value]) for name, value in columns.items()}
    )
    return path


def test_a_record_of_format_1_rolls_back(shelf, cards):
    write_version(shelf, 1)
    shelf.roll_back()
    assert (shelf.due(cards[0]), shelf.col.get_card(cards[0]).ivl) == (2993, 3)


def test_unusable_records_are_refused_by_name(shelf, cards):
    before = shelf.cards()
    for spoil, cause in (
        (lambda: write_version(shelf, 99), "newer"),
        (lambda: write_version(shelf, 1, created=5), "another collection"),
        (lambda: write_version(shelf, 1).write_bytes(b"PK\x03\x04 cut"), "damaged"),
    ):
        spoil()
        with pytest.raises(UserError, match=cause):
            shelf.roll_back()
    assert shelf.cards() == before


APPLY = """
import sys
from anki.collection import Collection
from ssp_mmc.collection import rescheduling, study, writing
col = Collection(sys.argv[1])
plan = rescheduling.plan_reschedule(study.Study(col))
print("applying", flush=True)
writing.apply_plan(col, plan)
col.close()
print("done", flush=True)
"""


def test_fifty_kills_during_apply(tmp_path):
    (tmp_path / "original").mkdir()
    shelf = Shelf(tmp_path / "original" / "collection.anki2")
    shelf.add_studied(9000)
    shelf.switch_on()
    assert "problem" not in shelf.col.fix_integrity()[0]
    before = shelf.cards()
    shelf.close()

    def start(name):
        path = shutil.copytree(tmp_path / "original", tmp_path / name) / "collection.anki2"
        process = subprocess.Popen(
            [sys.executable, "-c", APPLY, path], stdout=subprocess.PIPE, text=True
        )
        assert process.stdout.readline() == "applying\n"
        return path, process

    with start("whole")[1] as process:
        began = time.perf_counter()
        process.stdout.readline()
        duration = time.perf_counter() - began
    recorded = 0
    for number, part in enumerate(np.random.default_rng(0).random(50)):
        path, process = start(str(number))
        with process:
            time.sleep(part * duration)
            process.kill()
        survivor = Shelf(path)
        if stored(survivor):
            recorded += 1
            survivor.roll_back()
        assert survivor.cards() == before
        assert survivor.col.fix_integrity()[1]
        survivor.close()
        shutil.rmtree(path.parent)
    assert recorded
