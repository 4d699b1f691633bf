"""Sets up what it needs under .venv, then runs the demo, the tests, the linters or a tool.

    python3 tools/run.py demo | test [PYTEST ARGUMENTS] | lint | TOOL [ARGUMENTS]

TOOL is a file in this folder, such as benchmark. Any Python from 3.9 can start this.
"""

from __future__ import annotations

import ctypes.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENTS = ROOT / ".venv"
ANKI_VERSIONS = ("25.7", "26.9.3")  # the oldest that we support, and the newest
_UV = "uv==0.14.0"
_PYTHON = "3.13"  # as in official Anki builds
_DEBIAN_PACKAGES = {
    "nss3": "libnss3",
    "EGL": "libegl1",
    "GL": "libgl1",
    "xkbcommon-x11": "libxkbcommon-x11-0",
    "Xdamage": "libxdamage1",
    "Xcomposite": "libxcomposite1",
    "Xrandr": "libxrandr2",
    "Xtst": "libxtst6",
    "Xi": "libxi6",
    "asound": "libasound2",
    "xkbfile": "libxkbfile1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "fontconfig",
    "gbm": "libgbm1",
    "xcb-dri3": "libxcb-dri3-0",
    "glib-2.0": "libglib2.0-0",
}


def program(environment: str, name: str = "python") -> Path:
    return ENVIRONMENTS / environment / ("Scripts" if os.name == "nt" else "bin") / name


def _call(*command: str | Path) -> None:
    path = f"{program('dev').parent}{os.pathsep}{os.environ['PATH']}"
    # Users' Pythons keep their bytecode, so timings without it would mislead.
    environment = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    if code := subprocess.call(command, cwd=ROOT, env=environment):
        raise SystemExit(code)


def _set_up(environment: str, python: str, *requirements: str) -> None:
    uv = program("uv", "uv")
    if not uv.exists():
        venv.create(ENVIRONMENTS / "uv", with_pip=True)
        _call(program("uv"), "-m", "pip", "install", "-q", _UV)
    if not (ENVIRONMENTS / environment).exists():
        _call(uv, "venv", "-q", "--python", python, ENVIRONMENTS / environment)
    _call(uv, "pip", "install", "-q", "--python", program(environment), *requirements)


def _anki_python() -> str:
    """One that is installed, if pyenv hides it too; otherwise uv downloads it."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return str(next(pyenv.glob(f"versions/{_PYTHON}.*/bin/python"), _PYTHON))


def _install_system_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = [
        package for name, package in _DEBIAN_PACKAGES.items() if not ctypes.util.find_library(name)
    ]
    if missing and not shutil.which("apt-get"):
        raise SystemExit(f"Headless Anki needs your system's version of: {' '.join(missing)}")
    if missing:
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        _call(*apt, "update", "-qq")
        # Newer Debian and Ubuntu releases have renamed some of these.
        known = subprocess.check_output(["apt-cache", "pkgnames", "lib"], text=True).split()
        _call(
            *apt, "install", "-y", "-qq", *(f"{p}t64" if f"{p}t64" in known else p for p in missing)
        )


def main(task: str = "", *arguments: str) -> None:
    tool = ROOT / "tools" / f"{task}.py"
    if task == "demo":
        _set_up("demo", ">=3.10", "-e", ".")
        _call(program("demo", "ssp-mmc"), "demo")
        return
    if task not in ("test", "lint") and not tool.exists():
        raise SystemExit(__doc__)
    _set_up("dev", _anki_python(), "-e", ".", "-r", "tools/requirements.txt")
    if task == "lint":
        for linter, *options in (
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy"],
            ["lint-imports"],
        ):
            _call(program("dev", linter), *options)
        return
    _install_system_libraries()
    for version in ANKI_VERSIONS:
        _set_up(f"anki-{version}", _anki_python(), f"aqt[qt]=={version}")
    # Three workers keep two cores busy, since tests in Anki spend much of their time waiting.
    _call(
        program("dev"),
        *(["-m", "pytest", "-n", "3", "--dist", "loadgroup"] if task == "test" else [tool]),
        *arguments,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
