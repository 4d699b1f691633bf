"""Does our work before and after Anki's sync. This module needs no numpy."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from anki.collection import Collection
from anki.errors import BackendError

from ..anki_io.stranded_cards import send_home, stranded_cards
from ..anki_io.yielding import write
from ..storage.config_copy import copy_config, copy_from_before_sync
from ..storage.folder import folder_of
from ..storage.marks import read_marks, update_marks
from ..storage.phone_script import expiry_of, installed_header, remove_script
from ..storage.session_days import add_session_days
from ..storage.settings import has_newer_format, load_settings, merge_settings
from ..translation import _
from .session_decks import close_ended_sessions
from .steps import follow_steps

# We tell the user after this many lost scripts. One loss is normal: it only means that another
# device synced first.
_SCRIPTS_LOST_UNTIL_TOLD = 2


def before_sync(col: Collection) -> None:
    """Renews our copy of the config, in case Undo has changed the config.

    This does not change the collection.
    """
    if not (copy_from_before_sync(col) or has_newer_format(col)):
        copy_config(col)


def resend_dropped_choices(col: Collection, sync: Callable[[], object]) -> None:
    """Syncs once more if the sync that just succeeded has dropped one of the user's settings.

    Anki keeps the config of whichever side changed last, and every sync counts as a change on the
    server. So a choice that waited for the next sync would lose again to any device in between.
    """
    if restore_settings(col):
        repair(col)
        with suppress(BackendError):
            sync()


def repair(col: Collection) -> None:
    """Repairs what a sync may have broken, even a sync that ran without the add-on."""
    restore_settings(col)
    follow_steps(col)
    stored = load_settings(col).values()
    if stored and not any(own.chosen.needs_phone_script for own in stored):
        remove_script(col)
    close_ended_sessions(col)
    if stranded := stranded_cards(col):
        write(col, partial(send_home, col, stranded), title=_("Send cards home"))


def restore_settings(col: Collection) -> bool:
    """Puts back the choices that a sync has replaced with older ones, and renews our copy.

    The days of catch-up sessions count as choices here. Returns whether any was put back.
    """
    if has_newer_format(col):
        return False  # Our copy waits until the add-on has been updated.
    were_dropped = False
    if copy := copy_from_before_sync(col):
        were_dropped = merge_settings(col, copy.settings)
        script = installed_header(col)
        if script != copy.script and (were_dropped or expiry_of(script) < expiry_of(copy.script)):
            update_marks(folder_of(col.path), scripts_lost=copy.scripts_lost + 1)
        were_dropped |= add_session_days(col, copy.session_days)
    copy_config(col)
    return were_dropped


def must_mention_phone(col: Collection) -> bool:
    """Returns True, just once, when a phone keeps sending back an outdated script."""
    folder = folder_of(col.path)
    marks = read_marks(folder)
    if marks.has_mentioned_phone or marks.scripts_lost < _SCRIPTS_LOST_UNTIL_TOLD:
        return False
    update_marks(folder, has_mentioned_phone=True)
    return True
