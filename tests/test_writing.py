"""Undo, cancel, backups and crashes."""

import multiprocessing
import os
import shutil
import sys
import time
from datetime import date, timedelta

import numpy as np
import pytest
from anki.collection import Collection

from sample_collection import SampleCollection
from ssp_mmc.anki_io.opening import reading
from ssp_mmc.errors import CancelledError, UserError
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.storage import records
from ssp_mmc.storage.folder import folder_of


@pytest.fixture
def cards(sample, monkeypatch):
    monkeypatch.setattr(
        "ssp_mmc.anki_io.writes._CARDS_A_WRITE", 5
    )  # more writes than Anki has undo steps
    made = sample.add_studied(200, due=3000)
    sample.switch_on()
    return made


def stored(sample):
    return records.list_records(folder_of(sample.path))


def test_apply_is_one_undo_step_on_top_of_earlier_ones(sample, cards):
    sample.col.set_user_flag_for_cards(1, cards[:1])
    earlier = sample.col.undo_status().undo
    before = sample.cards()
    assert len(sample.reschedule(wait_for_room=False).moves) == 200
    sample.col.undo()
    assert (sample.cards(), sample.col.undo_status().undo) == (before, earlier)


def test_other_fields_survive(sample, cards):
    sample.answer(cards[0], 3)
    card = sample.col.get_card(cards[0])
    card.custom_data = '{"x":1}'
    card.due = sample.today + 9000
    card.ivl = 5
    sample.col.update_card(card)
    others = "id, nid, did, ord, type, queue, factor, reps, lapses, left, flags, data"
    before = sample.table("cards", others)[0]
    assert cards[0] in sample.reschedule().moves.card_id
    assert sample.table("cards", others)[0] == before


def test_cancelling_leaves_nothing(sample, cards):
    def cancel_half_way(done, _total):
        if done >= 100:
            raise CancelledError

    before = sample.table("cards")
    with pytest.raises(CancelledError):
        apply_plan(sample.col, plan_reschedule(sample.view()), progress=cancel_half_way)
    assert (sample.table("cards"), stored(sample), sample.col.undo_status().redo) == (
        before,
        [],
        "",
    )


def test_cards_that_changed_after_the_preview_are_left(sample, cards):
    plan = plan_reschedule(sample.view(), wait_for_room=False)
    sample.answer(cards[0], 1)
    sample.col.sched.set_due_date(cards[1:2], "3")
    sample.col.remove_cards_and_orphaned_notes(cards[2:3])
    changed = sample.cards()[:2]
    assert apply_plan(sample.col, plan).moved == 197
    assert sample.cards()[:2] == changed


def test_yesterdays_preview_is_refused(sample, cards):
    plan = plan_reschedule(sample.view())
    sample.pass_a_day()
    with pytest.raises(UserError, match="new day"):
        apply_plan(sample.col, plan)


@pytest.mark.parametrize("automatic", [False, True])
def test_the_backup_holds_the_old_dates(sample, cards, tmp_path, automatic):
    before = sample.table("cards")
    apply_plan(sample.col, plan_reschedule(sample.view()), automatic=automatic)
    (backup,) = (tmp_path / "backups").glob("*.colpkg")
    with reading(backup) as col:
        assert col.db.all("select * from cards order by id") == before


def test_anki_does_not_thin_out_our_backup(sample, cards, tmp_path):
    sample.reschedule()
    backups = tmp_path / "backups"
    (ours,) = backups.iterdir()
    two_days_ago = f"{date.today() - timedelta(2)}"
    ours = ours.rename(backups / ours.name.replace(f"{date.today()}", two_days_ago))
    ankis = [backups / f"backup-{two_days_ago}-23.59.5{second}.colpkg" for second in (8, 9)]
    for path in ankis:
        path.touch()
    sample.col.create_backup(backup_folder=str(backups), force=True, wait_for_completion=True)
    assert [path.exists() for path in (ours, *ankis)] == [True, False, True]


def test_there_is_a_backup_of_ours_right_after_one_of_ankis(sample, cards, tmp_path):
    (tmp_path / "backups").mkdir()
    plan = plan_reschedule(sample.view())
    sample.col.create_backup(
        backup_folder=str(tmp_path / "backups"), force=True, wait_for_completion=True
    )
    sample.apply(plan)
    assert len(list(tmp_path.glob("backups/before-ssp-mmc-*.colpkg"))) == 1


def test_records_are_bounded_and_automatic_ones_push_out_no_others(sample, cards):
    plan = plan_reschedule(sample.view())
    for automatic in [False] + [True] * (records.MOST_RECORDS + 5):
        sample.apply(plan, automatic=automatic)
        sample.col.undo()
    kinds = [record.is_automatic for record in stored(sample)]
    assert kinds == [True] * records.MOST_RECORDS + [False]


def apply_and_report(path, plan, reports):
    col = Collection(str(path))
    reports.send("applying")
    apply_plan(col, plan)
    col.close()
    reports.send("done")


def test_fifty_kills_during_apply(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    (tmp_path / "original").mkdir()
    sample = SampleCollection(tmp_path / "original" / "collection.anki2")
    sample.add_studied(5000, due=3000)
    sample.switch_on(balance=0.1)
    assert "problem" not in sample.col.fix_integrity()[0]
    before = sample.cards()
    plan = plan_reschedule(sample.view(), wait_for_room=False)
    sample.close()
    # Where it can be, each process is forked from one that has imported Anki and the add-on.
    processes = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    processes.set_forkserver_preload(["pytest", "sample_collection"])

    def start(name):
        path = shutil.copytree(tmp_path / "original", tmp_path / name) / "collection.anki2"
        reports, sender = processes.Pipe()
        process = processes.Process(target=apply_and_report, args=(path, plan, sender))
        process.start()
        assert reports.recv() == "applying"
        return path, process, reports

    _path, process, reports = start("whole")
    began = time.perf_counter()
    assert reports.recv() == "done"
    duration = time.perf_counter() - began
    process.join()
    recorded = 0
    for number, part in enumerate(np.random.default_rng(0).random(50)):
        path, process, _reports = start(str(number))
        time.sleep(1.3 * part * duration)
        process.kill()
        process.join()
        survivor = SampleCollection(path)
        if survivor.cards() != before:
            recorded += 1
            assert survivor.table("cards", "max(mod) <= 0") == [[True]]
            survivor.roll_back()
        assert survivor.cards() == before
        assert survivor.col.fix_integrity()[1]
        survivor.close()
        shutil.rmtree(path.parent)
    assert recorded


def test_a_locked_file_after_the_commit_is_no_error(sample, cards, monkeypatch):
    def locked(*_arguments, **_options):
        raise PermissionError(13, "The process cannot access the file")

    monkeypatch.setattr(records, "MOST_RECORDS", 1)
    sample.reschedule()
    monkeypatch.setattr("pathlib.Path.unlink", locked)
    monkeypatch.setattr("ssp_mmc.storage.marks.write_cache", locked)
    plan = sample.delay(1)
    assert [sample.due(card) + sample.today for card in plan.moves.card_id.tolist()] == list(
        plan.moves.new_due
    )
    assert len(stored(sample)) == 2


def test_an_imported_collection_gets_a_backup_of_its_own(sample, cards, tmp_path):
    package = str(tmp_path / "earlier.colpkg")
    sample.col.export_collection_package(package, include_media=False, legacy=False)
    sample.reopen()
    sample.reschedule()
    sample.delay(1)
    assert len(list(tmp_path.glob("backups/*.colpkg"))) == 1
    sample.close()
    sample.col._backend.import_collection_package(
        col_path=str(sample.path),
        backup_path=package,
        media_folder=str(tmp_path / "collection.media"),
        media_db=str(tmp_path / "collection.media.db2"),
    )
    sample.reopen()
    sample.reschedule()
    assert len(list(tmp_path.glob("backups/*.colpkg"))) == 2


def test_what_the_user_does_after_a_write_does_not_yield(sample, cards):
    sample.col.db.execute("update cards set mod = 5000, usn = 1")
    sample.reschedule(wait_for_room=False)
    assert sample.table("cards", "max(mod) < 5000, max(usn)") == [[True, -1]]
    written = sample.table("cards")
    sample.col.undo()
    assert sample.table("cards", "min(mod), min(usn)") == [[5000, 1]]
    sample.col.redo()
    assert sample.table("cards") == written
    now = int(time.time())
    sample.col.sched.suspend_cards(cards[:1])
    sample.options(new={"perDay": 3})
    assert sample.col.get_card(cards[0]).mod >= now
    assert sample.col.decks.get_config(1)["mod"] >= now
    assert sample.col.mod >= 1000 * now
    assert "sspMmcWriting" not in sample.col.all_config()


def test_a_collection_can_be_downgraded_after_a_write(sample, cards):
    sample.reschedule()
    moved = sample.cards()
    sample.col.close(downgrade=True)
    sample.reopen()
    assert sample.cards() == moved
