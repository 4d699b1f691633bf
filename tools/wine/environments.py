"""Makes Windows's counterparts of the environments in .venv: for pytest, each Anki and uv."""

import io
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from build_addon import PINS, bundled_numpy
from run import ANKI_VERSIONS, ANKIS_PYTHON, ROOT, UV, program

from .folders import DOWNLOADS, ENVIRONMENTS, make_once, on_windows, windows_python
from .running import require_success

PLATFORM = "windows-x64"
TESTS_PYTHON = ENVIRONMENTS / "dev" / "Scripts" / "python.exe"
_REQUIREMENTS = ROOT / "tools" / "requirements.txt"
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
    recipe = ANKIS_PYTHON, _TEST_PACKAGES, _REQUIREMENTS.read_text(), PINS["numpy"][PLATFORM]
    make_once(ENVIRONMENTS / "dev", recipe, _make_for_tests)
    for version in ANKI_VERSIONS:
        folder = ENVIRONMENTS / f"anki-{version}"
        packages = f"aqt=={version}", *_QT_PACKAGES
        make_once(folder, (ANKIS_PYTHON, packages), partial(_make, folder, *packages))
    make_once(ENVIRONMENTS / "uv", UV, _make_for_uv)


def _make(folder: Path, *requirements: str) -> None:
    require_success(windows_python(ANKIS_PYTHON), "-m", "venv", "--without-pip", folder)
    command = [str(program("uv", "uv")), "pip", "install", "--quiet", "--only-binary=:all:"]
    places = [f"--target={folder / 'Lib/site-packages'}", f"--cache-dir={DOWNLOADS / 'uv'}"]
    python = [
        f"--python={sys.executable}",
        f"--python-version={ANKIS_PYTHON}",
        "--python-platform=x86_64-pc-windows-msvc",
    ]
    subprocess.run([*command, *places, *python, *requirements], check=True)


def _make_for_uv() -> None:
    folder = ENVIRONMENTS / "uv"
    _make(folder, UV)
    (folder / "Lib/site-packages/bin/uv.exe").rename(folder / "Scripts/uv.exe")


def _make_for_tests() -> None:
    _make(ENVIRONMENTS / "dev", f"--constraints={_REQUIREMENTS}", *_TEST_PACKAGES)
    packages = ENVIRONMENTS / "dev" / "Lib" / "site-packages"
    with zipfile.ZipFile(io.BytesIO(bundled_numpy(PLATFORM))) as numpy:
        numpy.extractall(packages)
    (packages / "ssp_mmc.pth").write_text(on_windows(ROOT / "addon"))
    # The command uses this module of Python 3.14, and the tests run on Anki's older Python.
    (packages / "compression.py").write_text("from backports import zstd\n")
