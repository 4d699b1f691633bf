"""Builds release 2.0.0 of the add-on from git's history, for the test that updates it."""

import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from run import ROOT

RELEASE_2 = "20454bd"
_BUILD = ROOT / "build"


def build_release_2(platform: str) -> Path | None:
    """Returns the add-on as that commit's own tool builds it, or None if git lacks the commit."""
    target = _BUILD / f"ssp-mmc-{RELEASE_2}-{platform}.ankiaddon"
    if target.exists():
        return target
    if not shutil.which("git"):
        return None
    command = ["git", "archive", "--format=zip", RELEASE_2]
    archived = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    if archived.returncode:
        return None
    _BUILD.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_BUILD) as source:
        zipfile.ZipFile(io.BytesIO(archived.stdout)).extractall(source)
        builder = [sys.executable, "tools/build_addon.py", f"--platform={platform}"]
        subprocess.run(builder, cwd=source, stdout=subprocess.DEVNULL, check=True)
        next(Path(source).glob("dist/*.ankiaddon")).replace(target)
    return target
