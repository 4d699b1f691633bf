"""Runs one Windows program under Wine, in namespaces that vanish when it ends.

It sees a network with only loopback, since Anki's web engine would otherwise look outside. Its
processes have a namespace too, so none of them can outlive the run.
"""

import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

from run import PYTHON, ROOT, SHARED

from .folders import (
    ENVIRONMENTS,
    PREFIX,
    PROJECT_INSIDE,
    SYSTEM,
    WHEELS,
    inside,
    on_windows,
    windows_python,
)
from .system import HOST_NAME, LOCALE

UNSHARE = ("unshare", "--mount", "--net", "--uts", "--pid", "--kill-child")
_WINE = "/usr/lib/wine/wine64"
_SERVER = "/usr/lib/wine/wineserver64"
# These parts of Wine would open dialogs, write menus, or complain that there is no sound card.
_SWITCHED_OFF = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe,winealsa.drv,winepulse.drv"
_VARIABLES = {
    "PATH": "/usr/bin:/usr/sbin",
    "HOME": "/tmp",
    "XDG_RUNTIME_DIR": "/tmp",
    "LC_ALL": LOCALE,
    "WINEPREFIX": str(inside(PREFIX)),
    "WINEDEBUG": "-all",
    # numpy needs Microsoft's C library, which comes with Python.
    "WINEDLLOVERRIDES": f"ucrtbase=native,builtin;{_SWITCHED_OFF}=",
    "SSP_MMC_TEST_SMALL_DISK": r"Z:\small-disk",  # A Windows program cannot mount one itself.
    "UV_PYTHON": on_windows(windows_python(PYTHON)),
    "UV_FIND_LINKS": on_windows(WHEELS),
    "UV_OFFLINE": "true",
    "QT_QUICK_BACKEND": "software",
    "QTWEBENGINE_DISABLE_SANDBOX": "1",  # Wine lacks what Chromium's sandbox is built on.
}


def run_in_wine(*command: str | Path) -> int:
    """Shows the command's output as it comes, and returns its exit code."""
    with _start(*command) as process:
        assert process.stdout
        for chunk in iter(partial(process.stdout.read, 4096), b""):
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()
    return process.returncode


def require_success(*command: str | Path) -> None:
    """Shows the command's output only if it fails."""
    process = _start(*command)
    output, _errors = process.communicate()
    if process.returncode:
        sys.stderr.buffer.write(output)
        raise subprocess.CalledProcessError(process.returncode, command)


def _start(*command: str | Path) -> subprocess.Popen[bytes]:
    """Each `Path` in the command must lie within the project."""
    words = [on_windows(word) if isinstance(word, Path) else word for word in command]
    # Wine would draw a console of its own on a terminal, so the output goes through a pipe.
    return subprocess.Popen(
        [*UNSHARE, sys.executable, "-m", __name__, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    )


def _mount(target: os.PathLike[str] | str, *source: str | Path) -> None:
    point = SYSTEM / Path(target).relative_to("/")
    subprocess.run(["mount", "--mkdir", *source, point], check=True)


def _enter_system() -> None:
    _mount("/proc", "--types", "proc", "proc")
    _mount("/tmp", "--types", "tmpfs", "tmpfs")
    _mount("/small-disk", "--types", "tmpfs", "--options", "size=4m", "tmpfs")
    _mount("/dev", "--rbind", "/dev")
    _mount(PROJECT_INSIDE, "--bind", ROOT)
    _mount(PROJECT_INSIDE / ".venv", "--bind", ENVIRONMENTS)
    if SHARED.is_dir():
        _mount(PROJECT_INSIDE.with_name(SHARED.name), "--bind", "--read-only", SHARED)
    socket.sethostname(HOST_NAME)
    os.chroot(SYSTEM)
    os.chdir(PROJECT_INSIDE)
    os.environ.clear()
    os.environ.update(_VARIABLES)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def _start_screen() -> None:
    """Under Wine, Anki's web engine needs a screen even when it draws off screen."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-extension", "GLX"]
    screen = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert screen.stdout
    os.environ["DISPLAY"] = f":{int(screen.stdout.readline())}"


def _wait_for(child: int) -> int:
    """Returns its exit code. As the namespace's first process, we must collect orphans too."""
    while True:
        ended, status = os.wait()
        if ended == child:
            return os.waitstatus_to_exitcode(status)


def _main(command: list[str]) -> int:
    _enter_system()
    _start_screen()
    code = _wait_for(os.spawnv(os.P_NOWAIT, _WINE, [_WINE, *command]))
    subprocess.run([_SERVER, "--kill"], check=False)  # The server saves the registry as it ends.
    return code


if __name__ == "__main__":
    raise SystemExit(_main(sys.argv[1:]))
