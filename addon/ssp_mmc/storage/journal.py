"""Stores the journal: what this computer predicted on each day, in a file beside it.

Days are Anki's day numbers.
"""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..calibration.calibrated_policy import CalibratedPolicy
from ..json_object import Json
from ..results.self_check import Predictions
from .folder import read_cache, write_cache

_VERSION = 1
_lock = threading.Lock()


@dataclass
class Journal:
    predictions: dict[str, Predictions] = field(default_factory=dict)  # By `Preset.key`.
    # An older journal may list days of catch-up sessions. New ones go to `session_days.py`.
    catch_up_days: list[int] = field(default_factory=list)

    def to_json(self) -> Json:
        predictions = {key: own.to_json() for key, own in self.predictions.items()}
        return {"predictions": predictions, "catch_up_days": list(self.catch_up_days)}

    @staticmethod
    def from_json(stored: Json) -> "Journal":
        parts = stored["predictions"].items()
        predictions = {key: Predictions.from_json(own) for key, own in parts}
        return Journal(predictions, list(map(int, stored["catch_up_days"])))


def read_journal(folder: Path) -> Journal:
    return read_cache(folder / "journal.json", _VERSION, Journal.from_json) or Journal()


def update_journal(folder: Path, change: Callable[[Journal], object]) -> None:
    """Saves the change if it can. A full disk must not stop the reviewer."""
    with _lock, suppress(OSError):
        journal = read_journal(folder)
        before = journal.to_json()
        change(journal)
        if journal.to_json() != before:
            write_cache(folder / "journal.json", _VERSION, journal.to_json())


def note_models(folder: Path, policies: Mapping[str, CalibratedPolicy], *, day: int) -> None:
    """Notes that these policies give the intervals from this day on."""

    def change(journal: Journal) -> None:
        for key, policy in policies.items():
            journal.predictions.setdefault(key, Predictions()).note_policy(policy, day)

    update_journal(folder, change)
