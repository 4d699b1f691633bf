"""Sets up what it needs under .venv, then runs the demo, the tests, the linters or a tool.

    python3 tools/run.py demo | lint | TOOL [ARGUMENTS]
    python3 tools/run.py test | test-windows [PYTEST ARGUMENTS]

TOOL is a file in this folder, such as benchmark.
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
ENVIRONMENTS = ROOT / ".venv"
ANKI_VERSIONS = ("25.7", "26.9.3")  # the oldest that we support, and the newest
UV = "uv==0.14.1"
PYTHON = (ROOT / ".python-version").read_text().strip()
ANKIS_PYTHON = "3.13"  # Official Anki builds run on this version.
_NUMPY = "numpy==2.6.0"  # The add-on ships this version.
_NUMPY_FOR_MYPY = "numpy==2.3.5"  # With the types of 2.6, mypy takes many minutes.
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
    file = f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}"
    return ENVIRONMENTS / environment / file


def _call(*command: str | Path) -> None:
    path = f"{program('dev').parent}{os.pathsep}{os.environ['PATH']}"
    # Users' Pythons keep their bytecode, so timings without it would mislead.
    environment = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    if code := subprocess.call(command, cwd=ROOT, env=environment):
        raise SystemExit(code)


def _set_up(environment: str, *requirements: str, python: str = PYTHON) -> None:
    uv = program("uv", "uv")
    if not uv.exists():
        venv.create(ENVIRONMENTS / "uv", with_pip=True)
        _call(program("uv"), "-m", "pip", "install", "-q", UV)
    if not (ENVIRONMENTS / environment).exists():
        _call(uv, "venv", "-q", "--python", _find_python(python), ENVIRONMENTS / environment)
    _call(uv, "pip", "install", "-q", "--python", program(environment), *requirements)


def _find_python(version: str) -> str:
    """Returns pyenv's Python of this version, or else the version, for uv to find or download."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return str(next(pyenv.glob(f"versions/{version}.*/bin/python"), version))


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
        _set_up("demo", "-e", ".")
        _call(program("demo", "ssp-mmc"), "demo")
        return
    if task == "test-windows":
        os.environ["PIP_NO_CACHE_DIR"] = "true"  # Nothing is written outside the project.
        _set_up("wine", "--no-cache", "-c", "tools/requirements.txt", "pip")
        os.environ["PYTHONPATH"] = str(ROOT / "tools")
        _call(program("wine"), "-m", "wine", *arguments)
        return
    if task not in ("test", "lint") and not tool.exists():
        raise SystemExit(__doc__)
    if task == "lint":
        _set_up("lint", "-r", "tools/requirements.txt", _NUMPY_FOR_MYPY)
        os.environ["PYTHONPATH"] = str(ROOT / "addon")  # lint-imports must find the package.
        for linter, *options in (
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy"],
            ["lint-imports"],
        ):
            _call(program("lint", linter), *options)
        return
    _set_up("dev", "-e", ".", "-r", "tools/requirements.txt", _NUMPY)
    _install_system_libraries()
    for version in ANKI_VERSIONS:
        _set_up(f"anki-{version}", f"aqt[qt]=={version}", python=ANKIS_PYTHON)
    # Three workers keep two cores busy, since tests in Anki spend much of their time waiting.
    _call(
        program("dev"),
        *(["-m", "pytest", "-n", "3", "--dist", "loadgroup"] if task == "test" else [tool]),
        *arguments,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
