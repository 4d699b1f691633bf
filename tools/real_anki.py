"""Plays scenes from tests/in_anki in real Anki, for the tests, benchmarks and screenshots."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from build_addon import build
from run import ANKI_VERSIONS, ROOT, program
from ssp_mmc.storage.folder import folder_of

SHARED = ROOT.parent / "shared"


@cache
def _isolation() -> list[str]:
    """A network namespace keeps the embedded Chromium from looking outside, where there is one."""
    command = ["unshare", "--map-root-user", "--net"]
    works = (
        shutil.which(command[0])
        and not subprocess.run([*command, "true"], capture_output=True).returncode
    )
    return command if works else []


def build_for_this_machine(folder: Path) -> Path:
    arm = os.uname().machine in ("arm64", "aarch64")
    return build(
        [f"{'macos' if os.uname().sysname == 'Darwin' else 'linux'}-{'arm64' if arm else 'x64'}"],
        folder,
    )


@dataclass(frozen=True)
class AnkiHome:
    """Anki's data folder."""

    base: Path
    version: str = ANKI_VERSIONS[-1]

    @property
    def collection(self) -> Path:
        return self.base / "User 1" / "collection.anki2"

    def copy(self, base: Path, collection: Path | None = None) -> "AnkiHome":
        home = AnkiHome(shutil.copytree(self.base, base), self.version)
        if collection:
            shutil.copyfile(collection, home.collection)
            shutil.rmtree(folder_of(home.collection), ignore_errors=True)
        return home

    def play(self, scene: str, **arguments: Any) -> Any:
        """Starts Anki afresh, and returns what the scene returns."""
        self.base.mkdir(exist_ok=True)
        is_root = bool(_isolation()) or os.geteuid() == 0
        environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "QTWEBENGINE_CHROMIUM_FLAGS": "--disable-gpu" + " --no-sandbox" * is_root,
            "PYTHONPATH": "",
        }
        driver = ROOT / "tests" / "in_anki" / "driver.py"
        given = json.dumps({**arguments, "isolated": bool(_isolation())}, default=str)
        command = [program(f"anki-{self.version}"), driver, self.base, scene, given]
        done = subprocess.run(
            [*_isolation(), *map(str, command)], env=environment, capture_output=True, text=True
        )
        if done.returncode:
            output = [
                line for line in done.stdout.splitlines() if not line.startswith("Qt warning")
            ]
            raise AssertionError(
                f"{scene} failed in Anki {self.version}:\n{output[-20:]}\n{done.stderr[-5000:]}"
            )
        return json.loads((self.base / "result.json").read_bytes())


def real_collection(log: str, path: Path, *options: str) -> Path:
    """From one of the review logs in ../shared, which is not part of this project."""
    maker = SHARED / "make_collection.py"
    data = SHARED / "data" / "logs" / f"{log}.csv.gz"
    subprocess.run([sys.executable, "-B", maker, data, path, *options], check=True)
    return path


LOGS = sorted(path.name.removesuffix(".csv.gz") for path in SHARED.glob("data/logs/*.csv.gz"))


def student_collection(path: Path) -> Path:
    subprocess.run([sys.executable, "-B", SHARED / "make_student.py", path], check=True)
    return path
