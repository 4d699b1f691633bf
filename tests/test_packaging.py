"""The wheel, the git URL and the .ankiaddon."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from build_addon import PINS, build
from run import ENVIRONMENTS, ROOT, program
from sample_collection import SCHEDULING, SampleCollection, rows_of


def call(*command, cwd):
    return subprocess.check_output(command, encoding="utf-8", cwd=cwd)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_reschedules_and_rolls_back(tmp_path, source):
    uv = program("uv", "uv")
    if source == "git" and not shutil.which("git"):
        pytest.skip("needs git")
    python = tmp_path / "env" / program("dev").relative_to(ENVIRONMENTS / "dev")
    # Under Wine the tests run on Anki's Python, and this names the newer one of the command.
    base = os.environ.get("UV_PYTHON", sys.executable)
    call(uv, "venv", "--python", base, "env", cwd=tmp_path)
    if source == "wheel":
        call(uv, "build", "--wheel", "--python", base, "-o", tmp_path, cwd=ROOT)
    wanted = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    call(uv, "pip", "install", "--python", python, wanted, cwd=tmp_path)
    assert "aqt" not in call(uv, "pip", "list", "--python", python, cwd=tmp_path)

    def ssp_mmc(*words):
        return json.loads(call(python.with_stem("ssp-mmc"), *words, "--json", cwd=tmp_path))

    def tables():
        return [
            rows_of(path, f"select {query} order by id")
            for query in (f"{SCHEDULING} from cards", "* from revlog")
        ]

    sample = SampleCollection(tmp_path / "c.anki2", fsrs=source == "wheel")
    sample.add_studied(5000, due=3000)
    path = sample.close()
    cards, log = tables()
    assert ssp_mmc("reschedule", path, "--balance=0.1", "--apply")["cards_moved"] > 3000
    assert tables()[0] != cards
    assert tables()[1] == log
    assert ssp_mmc("reschedule", path, "--balance=0.1", "--apply")["cards_moved"] == 0
    ssp_mmc("rollback", path)
    assert tables() == [cards, log]
    assert ssp_mmc("policy", "--output", "default.csv")["matched"]


def test_the_full_add_on_has_numpy_for_six_platforms(tmp_path):
    path = build(list(PINS["numpy"]), tmp_path)
    assert path.stat().st_size < 100e6
    with zipfile.ZipFile(path) as addon:
        names = addon.namelist()
        assert {"__init__.py", "manifest.json", "LICENSE", "ssp_mmc/report/plotly.min.js"} <= set(
            names
        )
        assert not [name for name in names if "__pycache__" in name or name == "meta.json"]
        wheels = [
            zipfile.ZipFile(io.BytesIO(addon.read(name))).namelist()
            for name in names
            if name.endswith(".zip")
        ]
    assert len(wheels) == 6
    for wheel in wheels:
        assert any("_multiarray_umath" in name and name.endswith((".so", ".pyd")) for name in wheel)
        assert any("LICENSE" in name for name in wheel)


def test_a_wheel_with_the_wrong_hash_stops_the_build(tmp_path, monkeypatch):
    monkeypatch.setitem(PINS["numpy"]["linux-x64"], "sha256", "0" * 64)
    downloaded = ROOT / "build" / "wheels" / f"{'0' * 64}.whl"
    downloaded.parent.mkdir(parents=True, exist_ok=True)
    downloaded.write_bytes(b"This is not what was pinned.")
    with pytest.raises(SystemExit, match="pinned hash"):
        build(["linux-x64"], tmp_path)
    assert not downloaded.exists()


def test_all_sql_stands_in_one_package():
    source = ROOT / "addon" / "ssp_mmc"
    statement = re.compile(r"\bselect .* from \w|\b(update|insert into) (cards|revlog|col)\b")
    with_sql = [path for path in source.rglob("*.py") if statement.search(path.read_text("utf-8"))]
    assert {path.parent.name for path in with_sql} == {"anki_io"}
