"""Makes numpy importable, because no official Anki build includes it."""

import importlib
import platform
import shutil
import sys
import sysconfig
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

from aqt import mw

from ..errors import UserError
from ..translation import _
from .addon import FOLDER

_lock = threading.Lock()


def platform_name() -> str:
    """Returns the name of the platform, such as "linux-arm64".

    The processor is the one that the interpreter runs as, which differs from the hardware under
    emulation.
    """
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    # A Mac's Python may be built for both processors, so only the running kernel can tell.
    machine = platform.machine() if system == "macos" else sysconfig.get_platform()
    return f"{system}-{'arm64' if machine.endswith(('arm64', 'aarch64')) else 'x64'}"


def libraries_folder() -> Path:
    """Returns the folder into which numpy is unpacked.

    It lies outside the add-on's folder, because on Windows a loaded library in there would block
    updates of the add-on.
    """
    return Path(mw.pm.base, "ssp-mmc-libraries")


def load_numpy() -> None:
    """Imports numpy, and unpacks our bundled copy only if no other works.

    An existing numpy is preferred because one process cannot load two.
    """
    with _lock:
        with suppress(Exception):  # A broken copy can fail in any way.
            _import_numpy()
            return

        folder = str(_unpacked(_archive(FOLDER / "vendor"), libraries_folder()))
        for name in [name for name in sys.modules if name.partition(".")[0] == "numpy"]:
            del sys.modules[name]
        sys.path.insert(0, folder)
        importlib.invalidate_caches()
        _import_numpy()


def remove_libraries_if_deleted() -> None:
    """Removes our numpy if the add-on has been deleted, and has not been installed again.

    Call this only as Anki quits. Until then a deleted add-on keeps running, and numpy may still
    import more of its files.
    """
    if not FOLDER.exists():
        shutil.rmtree(libraries_folder(), ignore_errors=True)


def _import_numpy() -> None:
    for part in ("linalg", "polynomial", "random", "typing"):
        importlib.import_module(f"numpy.{part}")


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
    """Returns the archive's folder, after unpacking each file that is missing or cut short.

    That the folder exists proves nothing. Unpacking may have been interrupted, and on Windows a
    deletion leaves behind the libraries that were loaded.
    """
    target = libraries / archive.stem
    for other_version in set(libraries.glob("*")) - {target}:
        shutil.rmtree(other_version, ignore_errors=True)
    with zipfile.ZipFile(archive) as wheel:
        lacking = [member for member in wheel.infolist() if not _is_whole(member, target)]
        wheel.extractall(target, lacking)
    return target


def _is_whole(member: zipfile.ZipInfo, folder: Path) -> bool:
    try:
        return member.is_dir() or (folder / member.filename).stat().st_size == member.file_size
    except FileNotFoundError:
        return False
