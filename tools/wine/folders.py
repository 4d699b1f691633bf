"""Names the folders that the Windows tests use. All of them lie under build/wine."""

import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath

from run import ROOT

HOME = ROOT / "build" / "wine"
SYSTEM = HOME / "system"  # This is the root folder that Wine sees.
PREFIX = HOME / "prefix"  # This holds Wine's registry and its drive C.
WHEELS = HOME / "wheels"
ENVIRONMENTS = HOME / "environments"  # Under Wine, this takes the place of .venv.
DOWNLOADS = HOME / "downloads"

PROJECT_INSIDE = PurePosixPath("/project/ssp-mmc")


def windows_python(version: str) -> Path:
    return HOME / f"python-{version}" / "python.exe"


def inside(path: Path) -> PurePosixPath:
    """Returns where a file of the project appears in Wine's root folder."""
    return PROJECT_INSIDE / path.relative_to(ROOT)


def on_windows(path: Path) -> str:
    """Returns the name by which Windows programs know a file of the project."""
    return str(PureWindowsPath("Z:", inside(path)))


def make_once(folder: Path, recipe: object, fill: Callable[[], None]) -> None:
    """Has `fill` make the folder afresh, unless it has finished before with the same recipe."""
    stamp = folder / "made-from.txt"
    if stamp.exists() and stamp.read_text() == repr(recipe):
        return
    print(f"Setting up {folder.relative_to(ROOT)}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    fill()
    stamp.write_text(repr(recipe))
