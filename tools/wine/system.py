"""Unpacks Debian 13's Wine and a virtual screen into a root folder of their own.

Nothing is installed on this machine. Debian 12's own Wine is too old, because it lacks
bcryptprimitives.dll, which Anki needs.
"""

import shutil
import subprocess
from pathlib import Path

from .folders import DOWNLOADS, SYSTEM, make_once

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
HOST_NAME = "localhost"
# Windows speaks German here, so that nothing can pass by matching the English text of an error.
LOCALE = "de_DE.UTF-8"
_TIME_ZONE = "Europe/Berlin"  # One test needs summer time, and cannot choose a zone on Windows.
_RELEASE = "trixie"
_PACKAGES = (
    "wine64",
    "xvfb",
    "fonts-wine",
    "fonts-liberation",
    "fonts-dejavu-core",
    "coreutils",
    "dash",
    "iproute2",
    "libc-bin",
    "tzdata",
)
_APT = DOWNLOADS / "apt"


def set_up_system() -> None:
    make_once(SYSTEM, (_RELEASE, _PACKAGES, _TIME_ZONE), _make_system)


def _make_system() -> None:
    for name in ("bin", "sbin", "lib", "lib64"):
        (SYSTEM / "usr" / name).mkdir(parents=True)
        (SYSTEM / name).symlink_to(f"usr/{name}")
    for package in _download_packages():
        _unpack(package)
    shutil.rmtree(_APT)
    (SYSTEM / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\n")
    (SYSTEM / "etc/hosts").write_text(f"127.0.0.1 {HOST_NAME}\n")
    # Anki's web engine crashes if it cannot find Tahoma among the system's fonts.
    (SYSTEM / "usr/share/fonts/wine").symlink_to("../wine/fonts")
    # Wine takes its language from the locale's name alone, so the plain locale can stand in.
    (SYSTEM / "usr/lib/locale" / LOCALE).symlink_to("C.utf8")
    (SYSTEM / "etc/localtime").symlink_to(f"/usr/share/zoneinfo/{_TIME_ZONE}")
    _adopt_zlib()


def _download_packages() -> list[Path]:
    """Asks apt for the packages and all that they need, as if nothing were installed."""
    for name in ("lists", "archives"):
        (_APT / name / "partial").mkdir(parents=True, exist_ok=True)
    sources = _APT / "sources.list"
    sources.write_text(f"deb [signed-by={KEYRING}] {_mirror()} {_RELEASE} main\n")
    settings = {
        "Dir::Etc::SourceList": sources,
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State::Lists": _APT / "lists",
        "Dir::State::status": "/dev/null",
        "Dir::Cache": _APT,
        "Debug::NoLocking": "true",
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",  # apt's own user may have no access to the project.
        "Acquire::Retries": "3",
    }
    apt = ["apt-get", "-qq", *(f"--option={name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update", "--error-on=any"], check=True)
    subprocess.run([*apt, "install", "--download-only", *_PACKAGES], check=True)
    return sorted(_APT.glob("archives/*.deb"))


def _mirror() -> str:
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    for line in subprocess.check_output([*query, "Component: main"], text=True).splitlines():
        release, address = line.split()
        # The releases for security fixes and updates have a hyphen in their names.
        if release.isalpha() and "debian" in address:
            return address
    raise SystemExit("test-windows needs a Debian mirror among apt's sources.")


def _unpack(package: Path) -> None:
    read = ["dpkg-deb", "--fsys-tarfile", str(package)]
    extract = ["tar", "--extract", "--keep-directory-symlink", f"--directory={SYSTEM}"]
    subprocess.run(extract, input=subprocess.check_output(read), check=True)


def _adopt_zlib() -> None:
    """Marks Debian's zlib as one of Wine's own libraries, as installing the package would."""
    library = bytearray((SYSTEM / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    library[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (SYSTEM / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll").write_bytes(library)
