"""Installs and removes our phone script.

A collection has only one custom scheduling script, and that script may be somebody else's. This
module needs no numpy.
"""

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
    inputs: str  # This is a digest of the settings and decks that the script was made for.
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
    """Returns the script's first line if the script is ours and unedited, and otherwise ""."""
    header, _newline, body = col.get_config(_KEY, "").strip().partition("\n")
    is_ours = header.startswith(_OPENING) and header.split()[-1] == _checksum(body)
    return header if is_ours else ""


def expiry_of(header: str) -> int:
    found = re.search(r" until (\d+) ", header)
    return int(found[1]) if found else 0


def update_script(col: Collection, script: PhoneScript) -> None:
    """Installs the script, unless the installed one has the same inputs and lasts as long.

    Each computer fits its own models, so their scripts differ a little. If we compared the scripts
    themselves, computers would replace each other's script after every sync.
    """
    header = installed_header(col)
    is_current = f" for {script.inputs} " in header and expiry_of(header) >= script.expires
    # While Redo is available we write nothing, because any write would take Redo away. Undoing a
    # step has already brought back the script from before that step.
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
