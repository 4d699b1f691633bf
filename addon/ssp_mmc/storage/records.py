"""Stores rollback records, which hold the dates and settings from before each of our operations.

A record never changes. `applied.py` keeps track of whether it is applied.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from anki.collection import Collection
from anki.utils import int_time

from ..cards.preset import Presets
from ..cards.snapshot import CardRows
from ..dates.plan import Moves, Plan
from ..errors import UserError
from ..json_object import Json
from ..memory.arrays import Array, joined, select
from ..settings import SettingsChange
from ..translation import _
from .applied import applied_ids
from .folder import remove_if_possible, remove_unfinished, write_atomically
from .settings_json import settings_from_json, settings_to_json

_VERSION = 2
# This many automatic records are kept, and this many that the user asked for. They are counted
# apart so that automatic ones never push out the user's own.
MOST_RECORDS = 20


@dataclass(frozen=True)
class Record:
    """A rollback record, whose file is named ID-KIND.npz."""

    path: Path

    @property
    def id(self) -> int:
        """The id is the time when the record was made, in milliseconds."""
        return int(self.path.name.split("-")[0])

    @property
    def is_automatic(self) -> bool:
        return "automatic" in self.path.name

    def summary(self) -> tuple[str, int]:
        """Returns the plan's title, and how many cards the plan moved."""
        with self._opened() as stored:
            return str(stored["title"]), int(stored["count"])

    def moves(self, created: int) -> Moves:
        """Returns the recorded moves, with a row for each waiting card too.

        A record from another collection is refused. `created` is the collection's creation time,
        from which its day numbers count.
        """
        with self._opened() as stored:
            if stored["created"] != created:
                raise UserError(_("That rollback record belongs to another collection."))
            return Moves(**{column.name: stored[column.name] for column in fields(Moves)})

    def waiting_cards(self) -> Array:
        """Returns the ids of the cards that were left to come sooner when there is room."""
        with self._opened() as stored:
            return stored.get("waiting", np.zeros(0, np.int64))

    def settings_changes(self, presets: Presets) -> dict[int, SettingsChange]:
        with self._opened() as stored:
            if stored["version"] == 1:
                return _exams_added(json.loads(str(stored["exams"])), presets)
            return {
                int(preset_id): SettingsChange(*map(settings_from_json, change))
                for preset_id, change in json.loads(str(stored["settings"])).items()
            }

    def sessions(self) -> tuple[str, ...]:
        """Returns the keys of the sessions that the operation built."""
        with self._opened() as stored:
            return tuple(json.loads(str(stored.get("sessions", "[]"))))

    @contextmanager
    def _opened(self) -> Iterator[Mapping[str, Array]]:
        try:
            with self.path.open("rb") as file, np.load(file) as stored:
                if stored["version"] > _VERSION:
                    message = _(
                        "That rollback record comes from a newer SSP-MMC. Update the add-on."
                    )
                    raise UserError(message)
                yield stored
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            message = _("The rollback record {path} is damaged.")
            raise UserError(message.format(path=self.path)) from error


def list_records(folder: Path) -> list[Record]:
    """Newest first."""
    paths = (folder / "rollback").glob("*.npz")
    records = [Record(path) for path in paths if path.name.split("-")[0].isdecimal()]
    return sorted(records, key=lambda record: -record.id)


def write_record(folder: Path, plan: Plan, *, created: int, automatic: bool) -> Record:
    # Records must stay in order even if the clock was set back.
    record_id = max([int_time(1000), *(record.id + 1 for record in list_records(folder))])
    settings = {key: list(map(settings_to_json, change)) for key, change in plan.settings.items()}
    moves = joined([plan.moves, plan.waiting])
    content = io.BytesIO()
    np.savez(
        content,
        version=_VERSION,
        created=created,
        title=plan.title,
        count=len(plan.moves),
        settings=json.dumps(settings),
        sessions=json.dumps([plan.session.key] if plan.session else []),
        waiting=plan.waiting.card_id,
        **vars(select(moves, np.unique(moves.card_id, return_index=True)[1])),
    )
    path = folder / "rollback" / f"{record_id}-{'automatic' if automatic else 'asked'}.npz"
    write_atomically(path, content.getvalue())
    return Record(path)


def prune_records(folder: Path) -> None:
    records = list_records(folder)
    for automatic in (False, True):
        alike = [record for record in records if record.is_automatic == automatic]
        too_old = alike[MOST_RECORDS:]
        # Cards wait for room only while they are on record, so the latest such record stays.
        needed = (
            next(filter(_has_waiting_cards, alike), None) if too_old and not automatic else None
        )
        for record in too_old:
            if record != needed:
                remove_if_possible(record.path)
    remove_unfinished(folder / "rollback")


def _has_waiting_cards(record: Record) -> bool:
    with suppress(UserError):
        return bool(record.waiting_cards().size)
    return False


def applied_records(col: Collection, folder: Path) -> list[Record]:
    """Newest first."""
    records = list_records(folder)
    if (ids := applied_ids(col, folder)) is None:
        # Format 1 renamed a record once it was rolled back.
        ids = [record.id for record in records if ".undone" not in record.path.suffixes]
    return [record for record in records if record.id in ids]


def _exams_added(stored: list[Json], presets: Presets) -> dict[int, SettingsChange]:
    """Rebuilds the settings changes of a format 1 record, which names exams but no presets."""
    named = {(exam["search"], exam["date"]) for exam in stored}
    exams = [e for preset in presets for e in preset.settings.exams if (e.search, e.date) in named]
    removals = presets.changes(lambda preset: preset.settings.without_exams(exams))
    return {preset_id: change.reversed() for preset_id, change in removals.items()}


def dates_before(records: Sequence[Record], cards: CardRows, *, created: int) -> Array:
    """Returns the due date that each card had before these records, which come newest first.

    A record's move is taken back only if the card is still on a date of that record's.
    """
    due = cards.due.copy()
    for record in records if due.size else ():
        moves = record.moves(created)
        rows = np.minimum(cards.id.searchsorted(moves.card_id), len(due) - 1)
        is_held = is_date_of(record, moves, due=due[rows], reps=cards.reps[rows])
        is_held &= cards.id[rows] == moves.card_id
        due[rows[is_held]] = moves.old_due[is_held]
    return due


def is_date_of(record: Record, moves: Moves, *, due: Array, reps: Array) -> Array:
    """Returns whether the card of each of the record's `moves` is on a date that the record gave.

    A waiting card comes sooner by itself, so any earlier date counts until it is answered.
    """
    is_waiting = np.isin(moves.card_id, record.waiting_cards()) & (reps == moves.reps)
    return (due == moves.new_due) | (is_waiting & (due < moves.new_due))
