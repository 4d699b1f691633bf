"""Stores the marks: what this computer remembers about a collection, in a file beside it.

This module needs no numpy.
"""

import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..json_object import Json
from .folder import read_cache, write_cache

_VERSION = 1
_lock = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Marks:
    # Answers that were synced with this `usn` or a later one may still need our interval.
    usn: int | None = None
    checked_ms: int = 0  # We have searched the log up to this time for Anki's own rescheduling.
    backed_up: str = ""  # This identifies the collection file that we last backed up.
    scripts_lost: int = 0  # This counts the syncs that brought back an outdated phone script.
    has_mentioned_phone: bool = False  # This says whether we have told the user about those syncs.
    # These exams have ended, and the user has not yet closed their summary on the deck screen.
    ended_exams: list[Json] = field(default_factory=list)
    # The remaining fields copy our part of the config, which a sync may replace. See
    # `config_copy.py`.
    collection: str = ""
    last_sync_ms: int = 0
    settings: Json = field(default_factory=dict)
    script: str = ""
    applied: list[int] | None = None
    session_days: list[int] = field(default_factory=list)


def read_marks(folder: Path) -> Marks:
    return read_cache(folder / "marks.json", _VERSION, _parse) or Marks()


def update_marks(folder: Path, **changes: Any) -> None:
    """Saves the changes if it can.

    Errors are ignored, because a full disk or a locked file must not fail a write to the collection
    that has already been committed.
    """
    with _lock, suppress(OSError):
        marks = read_marks(folder)
        if (changed := replace(marks, **changes)) != marks:
            write_cache(folder / "marks.json", _VERSION, asdict(changed))


def _parse(stored: Json) -> Marks:
    return Marks(**{mark.name: stored[mark.name] for mark in fields(Marks) if mark.name in stored})
