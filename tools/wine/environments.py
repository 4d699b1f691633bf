"""Makes Windows's counterparts of the environments in .venv: one for pytest, one for each Anki."""

import io
import os
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from build_addon import PINS, bundled_numpy
from run import ANKI_VERSIONS, ROOT, program

from .folders import DOWNLOADS, ENVIRONMENTS, PYTHON, make_once, on_windows
from .running import require_success

PLATFORM = "windows-x64"
TESTS_PYTHON = ENVIRONMENTS / "dev" / "Scripts" / "python.exe"
_REQUIREMENTS = ROOT / "tools" / "requirements.txt"
# Wine's own C library lacks functions that numpy needs, so we take Microsoft's.
_PYTHON_PACKAGES = (f"python={PINS['python']}", "ucrt=10.0.26100.0")
_TEST_PACKAGES = (
    f"anki=={ANKI_VERSIONS[-1]}",
    "babel",
    "backports.zstd",
    "platformdirs",
    "plotly",
    "pytest",
    "pytest-xdist",
    "tqdm",
)
# The Qt that Anki ships needs icuuc.dll, which Wine 10 lacks.
_QT_PACKAGES = (
    "pyqt6==6.8.0",
    "pyqt6-qt6==6.8.1",
    "pyqt6-webengine==6.8.0",
    "pyqt6-webengine-qt6==6.8.1",
)


def set_up_environments() -> None:
    make_once(PYTHON, _PYTHON_PACKAGES, _install_python)
    recipe = _PYTHON_PACKAGES, _TEST_PACKAGES, _REQUIREMENTS.read_text(), PINS["numpy"][PLATFORM]
    make_once(ENVIRONMENTS / "dev", recipe, _make_for_tests)
    for version in ANKI_VERSIONS:
        folder = ENVIRONMENTS / f"anki-{version}"
        packages = f"aqt=={version}", *_QT_PACKAGES
        make_once(folder, (_PYTHON_PACKAGES, packages), partial(_make, folder, *packages))


def _install_python() -> None:
    command = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64"]
    places = [f"--prefix={PYTHON}", f"--root-prefix={DOWNLOADS / 'conda'}"]
    channel = ["--override-channels", "--channel=conda-forge"]
    # micromamba would list the new environment in the user's home folder.
    variables = os.environ | {"MAMBA_REGISTER_ENVS": "false"}
    subprocess.run([*command, *places, *channel, *_PYTHON_PACKAGES], check=True, env=variables)


def _make(folder: Path, *requirements: str) -> None:
    require_success(PYTHON / "python.exe", "-m", "venv", "--without-pip", folder)
    command = [str(program("uv", "uv")), "pip", "install", "--quiet", "--only-binary=:all:"]
    places = [f"--target={folder / 'Lib/site-packages'}", f"--cache-dir={DOWNLOADS / 'uv'}"]
    python = [
        f"--python={sys.executable}",
        f"--python-version={PINS['python']}",
        "--python-platform=x86_64-pc-windows-msvc",
    ]
    subprocess.run([*command, *places, *python, *requirements], check=True)


def _make_for_tests() -> None:
    _make(ENVIRONMENTS / "dev", f"--constraints={_REQUIREMENTS}", *_TEST_PACKAGES)
    packages = ENVIRONMENTS / "dev" / "Lib" / "site-packages"
    with zipfile.ZipFile(io.BytesIO(bundled_numpy(PLATFORM))) as numpy:
        numpy.extractall(packages)
    (packages / "ssp_mmc.pth").write_text(on_windows(ROOT / "addon"))
    # The command uses this module of Python 3.14, and the tests run on Anki's older Python.
    (packages / "compression.py").write_text("from backports import zstd\n")
