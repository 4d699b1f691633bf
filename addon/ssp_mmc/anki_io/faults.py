"""Says why a file could not be read or written. Needs no numpy."""

from anki.errors import BackendError

from ..translation import _


def file_fault(error: BaseException) -> str | None:
    """None for any other cause. Anki passes on only the words of SQLite or of the system."""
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
