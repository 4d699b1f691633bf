"""Says why a file could not be read or written. This module needs no numpy.

The cause comes from the error's number, because Windows words its errors in the user's language.
"""

import errno
import re
import sqlite3
import sys
from enum import Enum, auto
from pathlib import Path

from anki.errors import BackendError, DBError

from ..translation import _


class Fault(Enum):
    FULL = auto()
    READ_ONLY = auto()
    LOCKED = auto()


_BY_ERRNO = {
    errno.ENOSPC: Fault.FULL,
    errno.EDQUOT: Fault.FULL,
    errno.EACCES: Fault.READ_ONLY,
    errno.EROFS: Fault.READ_ONLY,
    errno.EBUSY: Fault.LOCKED,
}
_BY_WINDOWS_ERROR = {
    5: Fault.READ_ONLY,  # ERROR_ACCESS_DENIED
    19: Fault.READ_ONLY,  # ERROR_WRITE_PROTECT
    32: Fault.LOCKED,  # ERROR_SHARING_VIOLATION
    33: Fault.LOCKED,  # ERROR_LOCK_VIOLATION
    39: Fault.FULL,  # ERROR_HANDLE_DISK_FULL
    112: Fault.FULL,  # ERROR_DISK_FULL
    1224: Fault.LOCKED,  # ERROR_USER_MAPPED_FILE
    1295: Fault.FULL,  # ERROR_DISK_QUOTA_EXCEEDED
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: Fault.FULL,
    sqlite3.SQLITE_READONLY: Fault.READ_ONLY,
    sqlite3.SQLITE_BUSY: Fault.LOCKED,
    sqlite3.SQLITE_LOCKED: Fault.LOCKED,
}
_BY_SYSTEM_ERROR = _BY_WINDOWS_ERROR if sys.platform == "win32" else _BY_ERRNO

# Anki passes on only a message, in which Rust has written the number in one of these forms.
_SYSTEM_NUMBER = re.compile(r"(?:\(os error |\bOs \{ code: )(\d+)")
_SQLITE_NUMBER = re.compile(r"\bextended_code: (\d+)")
# For SQLITE_BUSY, Anki drops the number and gives these words, which it does not translate.
_ANKIS_BUSY_MESSAGE = "Anki already open"


def file_fault(error: BaseException) -> str | None:
    """Returns a message if the disk is full or the file is read-only or locked, and else None."""
    messages = {
        Fault.FULL: _("The disk is full."),
        Fault.READ_ONLY: _("The file or its folder is read-only."),
        Fault.LOCKED: _("The file is locked by another program."),
    }
    fault = fault_of(error)
    return messages[fault] if fault else None


def fault_of(error: BaseException) -> Fault | None:
    if isinstance(error, OSError):
        return _fault_of_system(error)
    if isinstance(error, sqlite3.Error):
        return _fault_of_sqlite(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR))
    if isinstance(error, BackendError):
        return _fault_of_anki(error)
    return None


def _fault_of_system(error: OSError) -> Fault | None:
    fault = _BY_WINDOWS_ERROR.get(getattr(error, "winerror", 0)) or _BY_ERRNO.get(error.errno or 0)
    # Opening or replacing a file that is in use gives the same number as a read-only file does.
    if fault is Fault.READ_ONLY and sys.platform == "win32":
        names = [name for name in (error.filename, error.filename2) if isinstance(name, str | Path)]
        if any(_is_in_use(Path(name)) for name in names):
            return Fault.LOCKED
    return fault


def _is_in_use(path: Path) -> bool:
    """Renames the file to its own name, which Windows refuses while a program is using it."""
    try:
        path.rename(path)
    except OSError as error:
        return _BY_WINDOWS_ERROR.get(getattr(error, "winerror", 0)) is Fault.LOCKED
    return False


def _fault_of_sqlite(extended_code: int) -> Fault | None:
    return _BY_SQLITE_CODE.get(extended_code & 0xFF)


def _fault_of_anki(error: BackendError) -> Fault | None:
    message = str(error)
    if isinstance(error, DBError) and message.startswith(_ANKIS_BUSY_MESSAGE):
        return Fault.LOCKED
    if found := _SQLITE_NUMBER.search(message):
        return _fault_of_sqlite(int(found[1]))
    if found := _SYSTEM_NUMBER.search(message):
        return _BY_SYSTEM_ERROR.get(int(found[1]))
    return None
