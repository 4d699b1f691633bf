"""Checks that this machine can run Wine, sets everything up, and runs pytest in it."""

import os
import platform
import shutil
import subprocess
import sys

from build_addon import fetch_wheels
from earlier_release import build_release_2

from .environments import PLATFORM, TESTS_PYTHON, set_up_environments
from .folders import DOWNLOADS
from .prefix import set_up_prefix
from .pythons import set_up_pythons
from .running import UNSHARE, run_in_wine
from .system import KEYRING, set_up_system
from .wheels import set_up_wheels


def _unmet_need() -> str | None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return "Linux on x64. On Windows itself, run `test`"
    if os.geteuid() != 0:
        return "root, to give Wine a root folder and a network of its own"
    for name in ("apt-get", "dpkg-deb", "micromamba", "mount", "tar", "unshare"):
        if not shutil.which(name):
            return f"the program {name}, which is not on the PATH"
    if not KEYRING.exists():
        return "the package debian-archive-keyring"
    if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
        return "permission to make namespaces, which this machine or container refuses"
    return None


def _set_up() -> None:
    set_up_system()
    set_up_prefix()
    set_up_pythons()
    set_up_environments()
    set_up_wheels()
    shutil.rmtree(DOWNLOADS, ignore_errors=True)
    # Wine has neither a network nor git, so the tests must find these ready under build/.
    fetch_wheels()
    build_release_2(PLATFORM)


def main(arguments: list[str]) -> int:
    if need := _unmet_need():
        raise SystemExit(f"test-windows needs {need}.")
    try:
        _set_up()
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"test-windows could not be set up, as {error.cmd[0]} failed.") from error
    return run_in_wine(TESTS_PYTHON, "-u", "-m", "pytest", *arguments)


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
