"""Fetches what installing the `ssp-mmc` command needs, since Wine has no network."""

import subprocess
import sys
import tomllib
from functools import partial

from run import PYTHON, ROOT, program

from .folders import WHEELS, make_once


def set_up_wheels() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    requirements = [*project["build-system"]["requires"], *project["project"]["dependencies"]]
    make_once(WHEELS, (PYTHON, requirements), partial(_download, requirements))


def _download(requirements: list[str]) -> None:
    # pip would choose the dependencies that Linux needs, so uv chooses them and pip only fetches.
    choose = [str(program("uv", "uv")), "pip", "compile", "-", "--no-cache", "--quiet"]
    WHEELS.mkdir()
    pins = WHEELS / "requirements.txt"
    choose += ["--python-platform=windows", f"--python={sys.executable}", f"--output-file={pins}"]
    subprocess.run(choose, input="\n".join(requirements), text=True, check=True)
    fetch = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    fetch += ["--platform=win_amd64", f"--dest={WHEELS}", f"--requirement={pins}"]
    subprocess.run(fetch, check=True)
