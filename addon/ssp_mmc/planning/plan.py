"""A reschedule as data: the preview shows it, and apply writes exactly it."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ..memory.arrays import Array
from ..translation import _
from .exam import ExamPlan
from .settings import Exam

FORECAST_DAYS = 60


class Skip(str, Enum):
    """Why a card is left alone. The values are part of the command line's JSON."""

    NEW = "new"
    SUSPENDED = "suspended"
    LEARNING = "learning"
    PRESET_OFF = "preset_off"
    NO_HISTORY = "no_history"
    SET_BY_HAND = "set_by_hand"
    EXAM = "exam"
    ANSWERED_SINCE = "answered_since"
    DELETED = "deleted"

    def describe(self) -> str:
        return {
            Skip.NEW: _("new"),
            Skip.SUSPENDED: _("suspended"),
            Skip.LEARNING: _("in learning steps"),
            Skip.PRESET_OFF: _("SSP-MMC is off for their preset"),
            Skip.NO_HISTORY: _("no usable review history"),
            Skip.SET_BY_HAND: _("due date set by hand"),
            Skip.EXAM: _("planned for an exam"),
            Skip.ANSWERED_SINCE: _("answered, reset or given a date since"),
            Skip.DELETED: _("deleted since"),
        }[self]


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Repair:
    """The fields that a card would have if it had not lost its last answers."""

    card_id: int
    found_reps: int
    type: int
    queue: int
    due: int
    interval: int
    factor: int
    reps: int
    lapses: int
    steps_left: int
    answered_at: int


@dataclass(frozen=True)
class Plan:
    title: str
    today: int
    moves: Moves
    kept: int  # cards that could have moved but need not
    skipped: dict[Skip, int]
    due_before: Array  # cards on each of the coming days, in the whole collection
    repairs: tuple[Repair, ...] = ()
    exams: dict[Exam, ExamPlan] = field(default_factory=dict)
    ends_exams: tuple[Exam, ...] = ()
    undoes: str | None = None  # the rollback record that this plan restores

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
        return not len(self.moves) and not self.repairs
