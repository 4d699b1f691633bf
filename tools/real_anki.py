"""Plays scenes from tests/in_anki in real Anki, for the tests, benchmarks and screenshots."""

import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from build_addon import build
from run import ANKI_VERSIONS, ROOT, SHARED, program
from ssp_mmc.storage.folder import folder_of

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


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    return f"{system}-{'arm64' if is_arm else 'x64'}"


def build_for_this_machine(folder: Path) -> Path:
    return build([this_platform()], folder)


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
        assert process.stdout
        if process.stdout.readline() != "played\n":
            self._kill()
        if not result.exists():
            lines = self._log.read_text("utf-8", errors="replace").splitlines()
            output = "\n".join(line for line in lines if not line.startswith("Qt warning"))
            raise AssertionError(f"{scene} failed in Anki {self.home.version}:\n{output[-5000:]}")
        return json.loads(result.read_bytes())

    def close(self) -> None:
        if self._process:
            assert self._process.stdin and self._process.stdout
            self._process.stdin.close()
            self._process.stdout.readline()  # Anki replies once it has closed the collection.
            self._kill()

    def _kill(self) -> None:
        assert self._process and self._process.stdout
        with self._process as process:
            process.kill()
            # On Windows we kill only a launcher. The pipe closes once Anki has followed it.
            self._process.stdout.read()
        self._process = None

    def _start(self) -> "subprocess.Popen[str]":
        self.home.base.mkdir(exist_ok=True)
        is_root = bool(_isolation()) or (sys.platform != "win32" and os.geteuid() == 0)
        environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "QTWEBENGINE_CHROMIUM_FLAGS": "--disable-gpu" + " --no-sandbox" * is_root,
            "PYTHONPATH": "",
            "PYTHONIOENCODING": "utf-8",
        }
        options = json.dumps({"isolated": bool(_isolation())})
        driver = ROOT / "tests" / "in_anki" / "driver.py"
        command = [program(f"anki-{self.home.version}"), driver, self.home.base, options]
        self._log = self.home.base / "output.txt"
        with self._log.open("w") as log:
            return subprocess.Popen(
                [*_isolation(), *map(str, command)],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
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
