"""Stores the days on which the user started a catch-up session, which Results gives credit for.

They are in the collection's config, so that every computer knows them. Days are Anki's day numbers.
This module needs no numpy.
"""

from collections.abc import Iterable
from contextlib import suppress

from anki.collection import Collection

from ..anki_io.yielding import write

_KEY = "sspMmcSessions"
_VERSION = 1
_KEPT_DAYS = 366  # Results covers at most a year before today.


def session_days(col: Collection) -> set[int]:
    """Returns the stored days, or none if they are damaged or in another format."""
    stored = col.get_config(_KEY, {})
    with suppress(TypeError, KeyError, ValueError):
        if stored["version"] != _VERSION:
            return set()
        latest = int(stored["latest"])
        bits = int(stored["bits"], 16)
        return {latest - age for age in range(_KEPT_DAYS) if bits >> age & 1}
    return set()


def add_session_days(col: Collection, days: Iterable[int]) -> bool:
    """Adds these days to the stored ones. Returns whether that changed anything."""
    stored = session_days(col)
    known = stored.union(days)
    latest = max(known, default=0)
    recent = {day for day in known if latest - day < _KEPT_DAYS}
    if recent == stored:
        return False
    # Every sync sends the whole config, so each day takes only one bit.
    bits = sum(1 << (latest - day) for day in recent)
    content = {"version": _VERSION, "latest": latest, "bits": f"{bits:x}"}
    write(col, lambda: col.set_config(_KEY, content))
    return True
