"""The collection's one custom scheduling script, which may be somebody else's. Needs no numpy."""

import hashlib

from anki.collection import Collection

from ..errors import UserError
from ..translation import _

_KEY = "cardStateCustomizer"
_HEADER = "// Kept up to date by the SSP-MMC add-on, which leaves it alone once it is edited. v"
_VERSION = 2


def check_phones_possible(col: Collection) -> None:
    if not col.get_config("fsrs", False):
        raise UserError(_("Phones need Anki's FSRS switched on, in the deck options."))
    if (script := col.get_config(_KEY, "")).strip() and not _is_ours(script):
        raise UserError(
            _(
                "Another custom scheduling script is installed, and Anki allows only one. It was "
                "left as it is."
            )
        )


def install_script(col: Collection, body: str) -> None:
    """Leaves Anki's undo history as it is."""
    check_phones_possible(col)
    script = f"{_HEADER}{_VERSION} {_checksum(body)}\n{body}"
    if script != col.get_config(_KEY, ""):
        col.set_config(_KEY, script)


def remove_script(col: Collection, *, undoable: bool = False) -> None:
    if _is_ours(col.get_config(_KEY, "")):
        col.set_config(_KEY, "", undoable=undoable)


def _is_ours(script: str) -> bool:
    header, _newline, body = script.strip().partition("\n")
    return header.startswith(_HEADER) and header.split()[-1] == _checksum(body)


def _checksum(body: str) -> str:
    # Saving the deck options may change the white space in the script.
    return hashlib.sha256("".join(body.split()).encode()).hexdigest()[:12]
