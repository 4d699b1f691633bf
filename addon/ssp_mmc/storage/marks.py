"""How far our work on a collection has got, on this computer."""

import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from ..json_object import Json
from .folder import read_cache, write_cache

_VERSION = 1
_lock = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Marks:
    usn: int | None = None  # answers synced from here on are still to be caught up with
    sent: tuple[int, ...] = ()  # the log rows among them that were this computer's own
    checked_ms: int = 0  # the log was searched this far for Anki's own rescheduling
    applied: tuple[int, ...] | None = None  # see records.py


def read_marks(folder: Path) -> Marks:
    return read_cache(folder / "marks.json", _VERSION, _parse) or Marks()


def update_marks(folder: Path, change: Callable[[Marks], Marks]) -> None:
    with _lock:
        marks = read_marks(folder)
        if (changed := change(marks)) != marks:
            write_cache(folder / "marks.json", _VERSION, asdict(changed))


def _parse(stored: Json) -> Marks:
    usn = stored.get("usn")
    applied = stored.get("applied")
    return Marks(
        usn=None if usn is None else int(usn),
        sent=tuple(map(int, stored.get("sent", ()))),
        checked_ms=int(stored.get("checked_ms", 0)),
        applied=None if applied is None else tuple(map(int, applied)),
    )
