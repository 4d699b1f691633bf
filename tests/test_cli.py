import csv
import hashlib
import io
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from anki.collection import ExportAnkiPackageOptions

from learners import learner_lines, shared_module
from sample_collection import SCHEDULING, Row, SampleCollection, learned, rows_of
from ssp_mmc.cli.main import main
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.solve import policies_of
from ssp_mmc.research.comparison import forecast_json
from ssp_mmc.settings import Settings, SettingsChange

LEARNER = {
    "parameters": DEFAULT_PARAMETERS,
    "first_rating_prob": [0.3, 0.1, 0.5, 0.1],
    "review_rating_prob": [0.1, 0.8, 0.1],
    "learn_costs": [30, 25, 15, 6],
    "review_costs": [20, 10, 7, 5],
}


@pytest.fixture
def run(capsys):
    def call(*words):
        code = main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert (code, err) == (0, "")
        return json.loads(out) if "--json" in words else out

    return call


@pytest.fixture
def refusal(capsys):
    def call(*words):
        code = main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert (code, out, err.count("\n")) == (1, "", 1)
        return err

    return call


@pytest.fixture
def collection(tmp_path):
    question_mark = "" if sys.platform == "win32" else "?"  # Windows forbids it in a name.
    folder = tmp_path / f"Мой профиль #1 {question_mark}%20 学习"
    folder.mkdir()
    sample = SampleCollection(folder / "my collection.anki2")
    sample.add_studied(300)
    sample.add_new(5)
    # The made-up log has no routine, so its owner has said that they will keep up.
    save_settings(sample.col, {1: SettingsChange(Settings(), Settings(keeps_up=True))})
    return sample.close()


def contents(folder):
    return {
        path: hashlib.sha256(path.read_bytes()).digest() if path.is_file() else None
        for path in folder.rglob("*")
    }


def cards(path):
    return rows_of(path, f"select {SCHEDULING} from cards order by id")


def test_demo(run):
    shown = run("demo", "--json")
    assert shown["cards_moved"] > 1000
    assert shown["time_saved"]["sm2"]["share"] > 0.1


def test_preview_apply_and_rollback(run, collection):
    before = cards(collection)
    preview = run("reschedule", collection, "--json")
    assert preview["skipped"] == {"new": 5}
    assert run("reschedule", collection, "--apply", "--json") == preview | {"applied": True}
    assert (
        sum(old != new for old, new in zip(before, cards(collection), strict=True))
        == preview["cards_moved"]
        > 0
    )
    assert run("reschedule", collection, "--apply", "--json")["cards_moved"] == 0
    assert "Restored" in run("rollback", collection)
    assert cards(collection) == before


def test_flags_reach_the_policy(run, collection):
    def later(*flags):
        return run("reschedule", collection, "--json", *flags)["later"]

    assert later("--balance", -1) > later() > later("--balance", 1)
    assert later("--priority", "deck:*", 0.2) > later() > later("--search", "prop:reps=3")
    assert later("--goal", "target", "--target-stability", 30, "--retire-mastered") > later()
    assert (
        run("reschedule", collection, "--json", "--minutes-per-day", 10)["recommended_new_per_day"]
        > 0
    )
    exam = run("reschedule", collection, "--json", "--exam-in", 9, "--minutes-per-day", 5)["exam"]
    assert (len(exam["minutes"]), max(exam["minutes"]) <= 5) == (9, True)


def test_reading_commands_leave_an_old_schema_untouched(run, collection, tmp_path):
    SampleCollection(collection).col.close(downgrade=True)
    before = contents(collection.parent)
    for command in ("states", "events", "policy"):
        run(command, collection, "--output", tmp_path / "out.csv")
    run("reschedule", collection)
    run("compare", collection, "--days", 30)
    assert contents(collection.parent) == before
    assert run("reschedule", collection, "--apply", "--json")["cards_moved"]
    assert rows_of(collection, "select ver from col") == [(11,)]


@pytest.mark.parametrize("legacy", [True, False])
def test_packages_give_the_same_states(run, refusal, collection, tmp_path, legacy):
    expected = run("states", collection)
    col = SampleCollection(collection).col
    options = ExportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True, legacy=legacy)
    col.export_anki_package(out_path=str(tmp_path / "a.apkg"), options=options, limit=None)
    col.export_collection_package(str(tmp_path / "a.colpkg"), include_media=False, legacy=legacy)
    assert run("states", tmp_path / "a.colpkg") == expected
    # These cards hold no memory state to show that FSRS was on, so the parameters are fitted.
    assert [row[0] for row in csv.reader(io.StringIO(run("states", tmp_path / "a.apkg")))] == [
        row[0] for row in csv.reader(io.StringIO(expected))
    ]
    assert "only be read" in refusal("reschedule", tmp_path / "a.colpkg", "--apply")


def test_the_v1_scheduler_is_read_but_not_written(run, refusal, collection):
    sample = SampleCollection(collection)
    sample.col.set_config("schedVer", 1)
    sample.close()
    with closing(sqlite3.connect(collection)) as db, db:
        db.execute("update col set ver = 15")
    before = contents(collection.parent)
    assert run("reschedule", collection, "--json")["cards_moved"]
    assert "v1 scheduler" in refusal("reschedule", collection, "--apply")
    assert contents(collection.parent) == before


@pytest.mark.parametrize("lock", ["begin exclusive", "begin immediate"])
def test_a_file_that_another_program_has_locked_is_named(refusal, collection, lock):
    hold = f"import sqlite3, sys; (db := sqlite3.connect(sys.argv[1])).execute({lock!r})"
    command = [sys.executable, "-c", f"{hold}; print(flush=True); input()", collection]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        before = contents(collection.parent).keys()
        assert "locked" in refusal("reschedule", collection, "--apply")
        assert contents(collection.parent).keys() <= before
        other.kill()


# Any plan that moves cards will do, and this goal needs no vote.
QUICK_APPLY = ["--goal", "target", "--target-stability", "60", "--apply"]


def on_a_mounted_disk(collection, folder, spare_kb, then=":"):
    """Applies there. Returns the message, and copies what is left on the disk to `folder`."""
    size = collection.stat().st_size // 1024 + spare_kb
    script = (
        f'mount -t tmpfs -o size={size}k none "$2" && cp "$1" "$2/c.anki2" && {then} && '
        f'{{ "$3" -m ssp_mmc reschedule "$2/c.anki2" {" ".join(QUICK_APPLY)}; '
        'cp -r "$2" "$2.left"; }'
    )
    folder.mkdir()
    command = ["unshare", "-rm", "sh", "-c", script, "-", collection, folder, sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    if not folder.with_suffix(".left").exists():
        pytest.skip(f"cannot mount a small disk here: {done.stderr}")
    return done.stderr


def on_a_filled_disk(collection, folder, spare_kb):
    """Does as `on_a_mounted_disk` on Windows, by filling the disk that `test-windows` provides."""
    if "SSP_MMC_TEST_SMALL_DISK" not in os.environ:
        pytest.skip("needs an empty disk of a few megabytes in SSP_MMC_TEST_SMALL_DISK")
    with tempfile.TemporaryDirectory(dir=os.environ["SSP_MMC_TEST_SMALL_DISK"]) as disk:
        profile = Path(disk, "profile")
        profile.mkdir()
        copy = shutil.copyfile(collection, profile / "c.anki2")
        Path(disk, "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 1024 * spare_kb))
        command = [sys.executable, "-m", "ssp_mmc", "reschedule", copy, *QUICK_APPLY]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        shutil.copytree(profile, folder.with_suffix(".left"))
    return done.stderr


@pytest.mark.xdist_group("small disk")
@pytest.mark.parametrize(
    "spare_kb", [0, 12, 32, pytest.param(48, marks=pytest.mark.windows_ci), 64, 96]
)
def test_a_full_disk_is_named_and_nothing_is_left_behind(collection, tmp_path, spare_kb):
    on_a_small_disk = on_a_filled_disk if sys.platform == "win32" else on_a_mounted_disk
    assert "disk is full" in on_a_small_disk(collection, tmp_path / "disk", spare_kb)
    assert [path.name for path in (tmp_path / "disk.left").iterdir()] == ["c.anki2"]
    assert cards(tmp_path / "disk.left" / "c.anki2") == cards(collection)


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot mount a disk on Windows")
def test_a_read_only_disk_is_named(collection, tmp_path):
    message = on_a_mounted_disk(collection, tmp_path / "disk", 999, 'mount -o remount,ro "$2"')
    assert "read-only" in message
    assert [path.name for path in (tmp_path / "disk.left").iterdir()] == ["c.anki2"]


def test_a_collection_that_anki_has_open_is_refused_by_name(refusal, collection):
    hold = (
        "import sys; from anki.collection import Collection; c = Collection(sys.argv[1]); "
        "print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", hold, collection], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as anki:
        anki.stdout.readline()
        for words in (["states"], ["reschedule", "--apply"], ["rollback"]):
            assert f"{collection} is locked: Anki has it open" in refusal(*words, collection)
        anki.kill()


@pytest.mark.parametrize("damage", ["empty", "text", "cut", "scrambled", "foreign", "zip"])
def test_damaged_files_are_named_and_left_as_they_are(refusal, collection, tmp_path, damage):
    whole = collection.read_bytes()
    path = tmp_path / "bad" / ("a.colpkg" if damage == "zip" else "a.anki2")
    path.parent.mkdir()
    half = len(whole) // 8192 * 4096
    path.write_bytes(
        {
            "cut": whole[:half],
            "scrambled": whole[:half] + b"\xff" * (len(whole) - half),
            "text": b"hello" * 999,
        }.get(damage, b"")
    )
    if damage == "foreign":
        with closing(sqlite3.connect(path)) as db:
            db.execute("create table other (x)")
    before = contents(path.parent)
    assert str(path) in refusal("states", path)
    assert str(path) in refusal("reschedule", path, "--apply")
    assert contents(path.parent) == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--success-cost", 0], "Success cost"),
        (["--failure-cost", "nan"], "Failure cost"),
        (["--target-stability", "inf"], "Target stability"),
        (
            [
                "--goal",
                "target",
                "--target-stability",
                36500,
                "--retention-floor",
                0.3,
                "--retention-ceiling",
                0.3,
            ],
            "unreachable",
        ),
        (["--retention-floor", 0.95, "--retention-ceiling", 0.8], "retention ceiling"),
        (["--search", 'deck:"open'], "search"),
        (["--priority", "tag:a", "much"], "not a number"),
        (["--minutes-per-day", 0], "Minutes a day"),
        (["--exam-date", "2020-01-01", "--minutes-per-day", 5], "after today"),
        (["--exam-in", 9, "--minutes-per-day", 0], "Minutes a day"),
        (["--exam-in", 9], "needs --minutes-per-day"),
        (["--colour"], "unrecognized"),
    ],
)
def test_bad_flags_get_one_line_and_write_nothing(refusal, collection, flags, cause):
    before = contents(collection.parent)
    assert cause in refusal("reschedule", collection, "--apply", *flags)
    assert contents(collection.parent) == before


def test_other_mistakes(refusal, collection, tmp_path):
    assert "does not exist" in refusal("reschedule", tmp_path / "none.anki2", "--apply")
    assert not (tmp_path / "none.anki2").exists()
    assert "no reschedule" in refusal("rollback", collection)
    assert "not be overwritten" in refusal("states", collection, "--output", collection)
    assert "'Default'" in refusal("policy", collection, "--preset", "Other")
    assert "--match" in refusal("policy", "--match", "fsrs:90")
    assert "--cards" in refusal("compare", "--cards", 10**9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"review_costs": [0, 1, 1, 1]}, "cost of 0"),
        ({"parameters": [float("nan")] * 21}, "parameters"),
        ({"parameters": [1, 2]}, "parameters"),
        ({"review_rating_prob": [0, 0, 0]}, "all zeros"),
        ({"learn_costs": None}, "learn_costs"),
    ],
)
def test_bad_learners(refusal, tmp_path, change, cause):
    (tmp_path / "f.json").write_text(json.dumps(LEARNER | change))
    assert cause in refusal(
        "policy", "--learner", tmp_path / "f.json", "--output", tmp_path / "out.csv"
    )
    assert not (tmp_path / "out.csv").exists()


def test_a_learner_saved_on_windows_gives_the_same_full_grid(run, tmp_path):
    tables = []
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "f.json").write_text(json.dumps(LEARNER, indent=2), encoding, newline="\r\n")
        tables.append(run("policy", "--learner", tmp_path / "f.json", "--match", "sm2"))
    assert len(set(tables)) == 1
    grid = np.genfromtxt(io.StringIO(tables[0]), delimiter=",", names=True)
    assert len(grid) == len(set(grid["difficulty"])) * len(set(grid["stability"]))
    assert grid["interval"].min() == 1


def test_the_referee_finds_a_saving_at_equal_knowledge(shared):
    saved, gained = shared_module("referee").judge(
        learner_lines("typical")[0], "sm2", shlex.join([sys.executable, "-m", "ssp_mmc"])
    )
    assert saved > 5
    assert gained > -0.3


def test_events(run, tmp_path):
    sample = SampleCollection(tmp_path / "c.anki2")
    sample.add([*learned(30), Row(29, 1), Row(29, 3, 2), Row(25, 4)])
    rows = list(csv.reader(io.StringIO(run("events", sample.close()))))
    assert [row[2:] for row in rows[1:]] == [["1", "1", "0", "3"], ["4", "4", "0 1", "3 1"]]


def test_compare_has_the_promised_keys(run):
    plain = run("compare", "--json", "--cards", 500, "--new-per-day", 5, "--days", 200)
    assert {"ssp-mmc", "ssp-mmc-target", "sm2", "fsrs", "threshold", "sm4"} <= set(
        plain["schedulers"]
    )
    assert (plain["cards"], plain["days"]) == (500, 200)
    exam = run("compare", "--json", "--cards", 300, "--exam-in", 40, "--minutes-per-day", 6)[
        "schedulers"
    ]
    assert exam["fsrs"]["exam_recall"] < exam["ssp-mmc"]["exam_recall"] < 1
    assert exam["ssp-mmc"]["peak_minutes"] <= 6


def test_new_cards_that_are_never_reached_change_nothing(run):
    assert run("compare", "--json", "--days", 60, "--cards", 2_000_000) == run(
        "compare", "--json", "--days", 60, "--cards", 600
    )


def test_a_preset_has_one_forecast_and_it_is_solved_once(run, collection, monkeypatch):
    forecast = run("compare", collection, "--json")["forecast"]
    assert forecast["saved"]["lowest"] <= forecast["saved"]["mean"] <= forecast["saved"]["highest"]
    monkeypatch.setattr("ssp_mmc.cards.measurement.calibrate", None)
    run("reschedule", collection, "--apply")
    assert run("compare", collection, "--json")["forecast"] == forecast
    view = SampleCollection(collection).view()
    assert forecast_json(policies_of(view, view.presets[0])) == forecast


def test_compare_says_when_we_do_not_win(run):
    shown = run("compare", "--days", 400, "--retention-floor", 0.9, "--retention-ceiling", 0.9)
    assert re.match("To remember as much, SSP-MMC takes (about as long|\\d% more)", shown)


def test_an_empty_collection_works_everywhere(run, tmp_path):
    path = SampleCollection(tmp_path / "c.anki2", fsrs=False).close()
    assert run("states", path) == "card_id,difficulty,stability,retrievability\n"
    assert run("reschedule", path, "--apply", "--json")["cards_moved"] == 0
    run("compare", path, "--days", 60, "--html", tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text("utf-8").count("too few reviews") == 3
