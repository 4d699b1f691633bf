"""Fetches Windows's Python from conda-forge, in Anki's version and in the command's."""

import os
import subprocess
from functools import partial
from pathlib import Path

from run import ANKIS_PYTHON, PYTHON

from .folders import DOWNLOADS, make_once, windows_python

# Wine's own C library lacks functions that numpy needs, so we take Microsoft's.
_C_LIBRARY = "ucrt=10.0.26100.0"


def set_up_pythons() -> None:
    for version in (ANKIS_PYTHON, PYTHON):
        folder = windows_python(version).parent
        packages = f"python={version}", _C_LIBRARY
        make_once(folder, packages, partial(_install, folder, *packages))


def _install(folder: Path, *packages: str) -> None:
    command = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64"]
    places = [f"--prefix={folder}", f"--root-prefix={DOWNLOADS / 'conda'}"]
    channel = ["--override-channels", "--channel=conda-forge"]
    # micromamba lists each environment in the home folder, so it gets another one than the user's.
    variables = os.environ | {"HOME": str(DOWNLOADS)}
    subprocess.run([*command, *places, *channel, *packages], check=True, env=variables)
