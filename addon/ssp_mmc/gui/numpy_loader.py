"""Makes numpy importable: no official Anki build has it."""

import importlib
import platform
import shutil
import sys
import sysconfig
import tempfile
import threading
import zipfile
from importlib.util import find_spec
from pathlib import Path

from aqt import mw

from ..errors import UserError
from ..translation import _
from .addon import FOLDER

_lock = threading.Lock()


def platform_name() -> str:
    """Such as linux-arm64. It follows the interpreter, which may be emulated."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    # A Mac's Python may be built for both processors, so only the running kernel can tell.
    machine = platform.machine() if system == "macos" else sysconfig.get_platform()
    return f"{system}-{'arm64' if machine.endswith(('arm64', 'aarch64')) else 'x64'}"


def libraries_folder() -> Path:
    """Outside the add-on's folder, where open libraries would block an update on Windows."""
    return Path(mw.pm.base, "ssp-mmc-libraries")


def load_numpy() -> None:
    """Prefers a numpy that is there already, as one process cannot load two."""
    with _lock:
        if find_spec("numpy") is None:
            sys.path.append(str(_unpacked(_archive(FOLDER / "vendor"), libraries_folder())))
            importlib.invalidate_caches()
        importlib.import_module("numpy")


def _archive(vendor: Path) -> Path:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    for archive in vendor.glob(f"numpy-*-{python}-{platform_name()}.zip"):
        return archive
    message = _(
        "This add-on has no numpy for Python {python} on {platform}. Install numpy with your "
        "system's package manager, or use an official Anki build."
    )
    raise UserError(message.format(python=sysconfig.get_python_version(), platform=platform_name()))


def _unpacked(archive: Path, libraries: Path) -> Path:
    target = libraries / archive.stem
    if not target.exists():
        shutil.rmtree(libraries, ignore_errors=True)  # older versions, and half-unpacked ones
        libraries.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=libraries))
        with zipfile.ZipFile(archive) as wheel:
            wheel.extractall(partial)
        partial.rename(target)
    return target
