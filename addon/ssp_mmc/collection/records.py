"""Rollback records: the dates that cards had before each of our bulk writes."""

import io
import json
import time
import zipfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UserError
from ..planning.plan import Moves, Plan
from ..planning.settings import Exam
from ..translation import _
from .folder import write_atomically

FORMAT_VERSION = 1
MOST_RECORDS = 20  # of each kind, so that automatic ones never push out the user's own
_UNDONE = ".undone"


@dataclass(frozen=True)
class Record:
    """Its file is named TIME-KIND.npz, with `.undone` before the suffix once it is rolled back."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name.split(".")[0]

    @property
    def time_ms(self) -> int:
        return int(self.name.split("-")[0])

    @property
    def is_automatic(self) -> bool:
        return self.name.endswith("automatic")

    @property
    def is_undone(self) -> bool:
        return _UNDONE in self.path.suffixes

    def mark_undone(self) -> None:
        self.path.replace(self.path.with_name(f"{self.name}{_UNDONE}.npz"))

    def summary(self) -> tuple[str, int]:
        """The plan's title, and how many cards it moved."""
        title, count = self._read("title", "count")
        return str(title), int(count)

    def exams(self) -> tuple[Exam, ...]:
        """Those that the plan was for."""
        return tuple(Exam(**exam) for exam in json.loads(str(self._read("exams")[0])))

    def moves(self, created: int) -> Moves:
        """`created` is the collection's creation time, from which its day numbers count."""
        then, *columns = self._read("created", *(field.name for field in fields(Moves)))
        if then != created:
            raise UserError(_("That rollback record belongs to another collection."))
        return Moves(*columns)

    def _read(self, *names: str) -> list[np.ndarray]:
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                if stored["version"] > FORMAT_VERSION:
                    raise UserError(
                        _("That rollback record comes from a newer SSP-MMC. Update the add-on.")
                    )
                return [stored[name] for name in names]
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            message = _(
                "The rollback record {path} is damaged. Restore one of Anki's backups instead."
            )
            raise UserError(message.format(path=self.path)) from error


def list_records(folder: Path) -> list[Record]:
    """Newest first."""
    records = map(Record, (folder / "rollback").glob("[0-9]*-*.npz"))
    return sorted(records, key=lambda record: -record.time_ms)


def write_record(folder: Path, plan: Plan, created: int, *, automatic: bool) -> Record:
    # Records must stay in order even if the clock was set back.
    time_ms = max([time.time_ns() // 1_000_000, *(r.time_ms + 1 for r in list_records(folder))])
    content = io.BytesIO()
    header: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "created": created,
        "title": plan.title,
        "count": len(plan.moves),
        "exams": json.dumps(list(map(asdict, plan.exams))),
    }
    np.savez(content, **header, **vars(plan.moves))
    path = folder / "rollback" / f"{time_ms}-{'automatic' if automatic else 'asked'}.npz"
    write_atomically(path, content.getvalue())
    return Record(path)


def prune_records(folder: Path) -> None:
    for automatic in (False, True):
        for record in [r for r in list_records(folder) if r.is_automatic == automatic][
            MOST_RECORDS:
        ]:
            record.path.unlink()
    for leftover in (folder / "rollback").glob("*.partial"):
        leftover.unlink()
