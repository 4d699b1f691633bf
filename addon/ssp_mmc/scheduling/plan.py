"""A reschedule as data: the preview shows it, and apply writes exactly it."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ..calibration.settings import Exam, SettingsChange
from ..memory.arrays import Array
from ..translation import _
from .exam import ExamPlan

FORECAST_DAYS = 60


class Skip(str, Enum):
    """Why a card is left alone. The values are part of the command line's JSON."""

    NEW = "new"
    SUSPENDED = "suspended"
    LEARNING = "learning"
    PRESET_OFF = "preset_off"
    NO_POLICY = "no_policy"
    NO_HISTORY = "no_history"
    SET_BY_HAND = "set_by_hand"
    EXAM = "exam"
    ANSWERED_SINCE = "answered_since"
    MOVED_SINCE = "moved_since"
    DELETED = "deleted"

    def describe(self) -> str:
        return {
            Skip.NEW: _("new"),
            Skip.SUSPENDED: _("suspended"),
            Skip.LEARNING: _("in learning steps"),
            Skip.PRESET_OFF: _("SSP-MMC is off for their preset"),
            Skip.NO_POLICY: _("their preset has no policy"),
            Skip.NO_HISTORY: _("no usable review history"),
            Skip.SET_BY_HAND: _("due date set by hand"),
            Skip.EXAM: _("planned for an exam"),
            Skip.ANSWERED_SINCE: _("answered, reset or given a date since"),
            Skip.MOVED_SINCE: _("no longer on the date that we gave"),
            Skip.DELETED: _("deleted since"),
        }[self]


@dataclass(frozen=True, kw_only=True)
class Moves:
    """One entry a card. Due dates are Anki's day numbers."""

    card_id: Array
    old_due: Array
    old_interval: Array
    new_due: Array
    new_interval: Array
    reps: Array  # as planned for; a card that differs at apply has been answered since
    touched_ms: Array  # the card's last answer or manual change

    def __post_init__(self) -> None:
        for column in vars(self).values():
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.card_id)


@dataclass(frozen=True, kw_only=True)
class Plan:
    title: str
    today: int
    moves: Moves
    kept: int  # cards that could have moved but need not
    skipped: dict[Skip, int]
    due_before: Array  # cards on each of the coming days, in the whole collection
    faults: tuple[str, ...] = ()  # what was passed over, and why
    exams: dict[Exam, ExamPlan] = field(default_factory=dict)
    settings: dict[int, SettingsChange] = field(default_factory=dict)  # by preset id
    rolls_back: int | None = None  # the id of a rollback record

    @property
    def earlier(self) -> int:
        return int((self.moves.new_due < self.moves.old_due).sum())

    @property
    def later(self) -> int:
        return int((self.moves.new_due > self.moves.old_due).sum())

    @property
    def due_after(self) -> Array:
        def counts(due: Array) -> Array:
            day = np.clip(due - self.today, 0, FORECAST_DAYS)
            return np.bincount(day, minlength=FORECAST_DAYS + 1)[:FORECAST_DAYS]

        return np.maximum(
            self.due_before - counts(self.moves.old_due) + counts(self.moves.new_due), 0
        )

    @property
    def is_empty(self) -> bool:
        return not len(self.moves) and not self.settings and not self.rolls_back
