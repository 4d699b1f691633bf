"""What this computer remembers about a collection, in a file beside it. Needs no numpy."""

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
    usn: int | None = None  # Answers that were synced from here on may still need our interval.
    checked_ms: int = 0  # The log was searched this far for Anki's own rescheduling.
    backed_up: str = ""  # The collection file of which we last made a backup.
    scripts_lost: int = 0  # How often a sync has brought back an outdated phone script.
    has_mentioned_phone: bool = False  # Whether we have told the user about that.
    # The rest is a copy of our part of the config, which a sync may replace.
    collection: str = ""
    last_sync_ms: int = 0
    settings: Json = field(default_factory=dict)
    script: str = ""
    applied: list[int] | None = None


def read_marks(folder: Path) -> Marks:
    return read_cache(folder / "marks.json", _VERSION, _parse) or Marks()


def update_marks(folder: Path, **changes: Any) -> None:
    """A full disk or a locked file must not fail a write that has already been committed."""
    with _lock, suppress(OSError):
        marks = read_marks(folder)
        if (changed := replace(marks, **changes)) != marks:
            write_cache(folder / "marks.json", _VERSION, asdict(changed))


def _parse(stored: Json) -> Marks:
    return Marks(**{mark.name: stored[mark.name] for mark in fields(Marks) if mark.name in stored})
