"""Repairs the collection when it opens, after a sync, and on each new day."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from anki.collection import Collection
from aqt import mw

from ..operations.sync import must_mention_phone, repair
from ..translation import _
from . import tasks
from .loading import with_session
from .messages import tell_once
from .syncing import sync_progress

if TYPE_CHECKING:
    from .session import Session


def repair_then(action: Callable[["Session"], None]) -> None:
    """Repairs the collection, and then calls `action` with the session.

    The repairs come before the session is loaded, so that they run even where numpy cannot be
    loaded.
    """

    def work(col: Collection) -> tuple[bool, bool]:
        mod = col.mod
        repair(col)
        return must_mention_phone(col), col.mod != mod

    def finish(outcome: tuple[bool, bool]) -> None:
        is_phone_outdated, has_changed = outcome
        if has_changed and not sync_progress.is_running:
            mw.reset()
        if is_phone_outdated:
            message = _(
                "Your phone has not received your latest settings. Sync this computer once more. "
                "Then open Anki on your phone, and sync before you open any deck."
            )
            tell_once(message)
        with_session(action)

    tasks.store(work, finish)
