"""Plays scenes from tests/in_anki in real Anki, for the tests, benchmarks and screenshots."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from build_addon import build
from run import ANKI_VERSIONS, ROOT, program
from ssp_mmc.storage.folder import folder_of

SHARED = ROOT.parent / "shared"
_PROFILE = "User 1"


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
        return self.base / _PROFILE / "collection.anki2"

    def copy(self, base: Path, collection: Path | None = None) -> "AnkiHome":
        home = AnkiHome(shutil.copytree(self.base, base, copy_function=_link_code), self.version)
        if collection:
            shutil.copyfile(collection, home.collection)
            shutil.rmtree(folder_of(home.collection), ignore_errors=True)
        return home

    def play(self, scene: str, **arguments: Any) -> Any:
        """Starts Anki afresh, and returns what the scene returns."""
        with closing(RunningAnki(self)) as anki:
            return anki.play(scene, **arguments)


class RunningAnki:
    """One Anki that plays scene after scene, since starting it takes longer than most scenes."""

    def __init__(self, home: AnkiHome) -> None:
        self.home = home
        self._process: subprocess.Popen[str] | None = None

    def play(self, scene: str, *, in_profile: str = _PROFILE, **arguments: Any) -> Any:
        """A scene that fails ends the process, and the next scene starts a new one."""
        process = self._process = self._process or self._start()
        result = self.home.base / "result.json"
        result.unlink(missing_ok=True)
        looks = arguments.pop("profile", {})
        request = {"scene": scene, "profile": in_profile, "looks": looks, "arguments": arguments}
        request["environment"] = dict(os.environ)
        print(json.dumps(request, default=str), file=process.stdin, flush=True)
        if not self._replies.readline():
            self.close()
        if not result.exists():
            lines = self._log.read_text(errors="replace").splitlines()
            output = "\n".join(line for line in lines if not line.startswith("Qt warning"))
            raise AssertionError(f"{scene} failed in Anki {self.home.version}:\n{output[-5000:]}")
        return json.loads(result.read_bytes())

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._replies.close()
            self._process = None

    def _start(self) -> "subprocess.Popen[str]":
        self.home.base.mkdir(exist_ok=True)
        is_root = bool(_isolation()) or os.geteuid() == 0
        environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "QTWEBENGINE_CHROMIUM_FLAGS": "--disable-gpu" + " --no-sandbox" * is_root,
            "PYTHONPATH": "",
        }
        reading, writing = os.pipe()
        options = json.dumps({"isolated": bool(_isolation()), "pipe": writing})
        driver = ROOT / "tests" / "in_anki" / "driver.py"
        command = [program(f"anki-{self.home.version}"), driver, self.home.base, options]
        self._replies = os.fdopen(reading)
        self._log = self.home.base / "output.txt"
        with self._log.open("w") as log, os.fdopen(writing, "w"):
            return subprocess.Popen(
                [*_isolation(), *map(str, command)],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[writing],
                text=True,
            )


def _link_code(source: str, target: str) -> None:
    """Programs and libraries are never changed in place, so copies of a home can share them."""
    is_code = "addons21" in source or "ssp-mmc-libraries" in source
    (os.link if is_code and not source.endswith(".json") else shutil.copy2)(source, target)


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
