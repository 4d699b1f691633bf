"""Says why a file could not be read or written. This module needs no numpy."""

from anki.errors import BackendError

from ..translation import _


def file_fault(error: BaseException) -> str | None:
    """Returns a message if the disk is full or the file is read-only or locked, and else None.

    The cause is read from the error's text, because Anki passes on only the message from SQLite or
    from the system.
    """
    if not isinstance(error, BackendError | OSError):
        return None
    text = str(error).lower()
    causes = {
        _("The disk is full."): ("disk is full", "no space left", "not enough space", "quota"),
        _("The file or its folder is read-only."): ("readonly", "read-only", "permission denied"),
        _("The file is locked by another program."): ("locked", "already open", "another process"),
    }
    for cause, signs in causes.items():
        if any(sign in text for sign in signs):
            return cause
    return None
