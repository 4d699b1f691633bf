"""The collection's one custom scheduling script, which may be somebody else's. Needs no numpy."""

import hashlib
import re
from typing import NamedTuple

from anki.collection import Collection

from ..anki_io.yielding import write
from ..errors import UserError
from ..translation import _

_KEY = "cardStateCustomizer"
_OPENING = "// Kept up to date by the SSP-MMC add-on, which leaves it alone once it is edited. v"
_VERSION = 3


class PhoneScript(NamedTuple):
    body: str  # This is empty if no preset needs a script.
    inputs: str  # A digest of the settings and decks that it was made for.
    expires: int  # In seconds since 1970.


def check_phones_possible(col: Collection) -> None:
    if not col.get_config("fsrs", False):
        raise UserError(_("Phones need Anki's FSRS switched on, in the deck options."))
    if col.get_config(_KEY, "").strip() and not installed_header(col):
        raise UserError(
            _(
                "Another custom scheduling script is installed, and Anki allows only one. It was "
                "left as it is."
            )
        )


def installed_header(col: Collection) -> str:
    """The script's first line. It is empty unless the script is ours, and unedited."""
    header, _newline, body = col.get_config(_KEY, "").strip().partition("\n")
    is_ours = header.startswith(_OPENING) and header.split()[-1] == _checksum(body)
    return header if is_ours else ""


def expiry_of(header: str) -> int:
    found = re.search(r" until (\d+) ", header)
    return int(found[1]) if found else 0


def update_script(col: Collection, script: PhoneScript) -> None:
    """Leaves a script that another computer has made from the same inputs.

    Each computer fits its own models, so their scripts differ a little. They would otherwise
    replace each other's script after every sync.
    """
    header = installed_header(col)
    is_current = f" for {script.inputs} " in header and expiry_of(header) >= script.expires
    # Any write would take Redo away, and the step that was undone has brought its own script back.
    if is_current or col.undo_status().redo:
        return
    if not script.body:
        remove_script(col)
        return
    check_phones_possible(col)
    facts = f"{_VERSION} for {script.inputs} until {script.expires} {_checksum(script.body)}"
    write(col, lambda: col.set_config(_KEY, f"{_OPENING}{facts}\n{script.body}"))


def remove_script(col: Collection, *, undoable: bool = False) -> None:
    if installed_header(col):
        write(col, lambda: col.set_config(_KEY, "", undoable=undoable))


def _checksum(body: str) -> str:
    # Saving the deck options may change the white space in the script.
    return hashlib.sha256("".join(body.split()).encode()).hexdigest()[:12]
