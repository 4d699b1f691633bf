"""Describes a reschedule as data. The preview shows a plan, and applying it writes exactly that."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array, Numbers, select
from ..sessions.exam_forecast import ExamForecast
from ..sessions.session import StudySession
from ..settings import Exam, SettingsChange
from ..translation import _
from .placement import daily_load

FORECAST_DAYS = 60
_BIGGEST_EACH_WAY = 4


class Skip(StrEnum):
    """Why a card is left alone. The values are part of the command line's JSON."""

    NEW = "new"
    SUSPENDED = "suspended"
    LEARNING = "learning"
    PRESET_OFF = "preset_off"
    NO_POLICY = "no_policy"
    KEEPS_ANKIS_INTERVALS = "keeps_ankis_intervals"
    IN_TRIAL = "in_trial"
    NO_HISTORY = "no_history"
    SET_BY_HAND = "set_by_hand"
    ANSWERED_SINCE = "answered_since"
    MOVED_SINCE = "moved_since"
    DELETED = "deleted"

    def describe(self) -> str:
        return {
            Skip.NEW: _("new"),
            Skip.SUSPENDED: _("suspended"),
            Skip.LEARNING: _("in learning steps"),
            Skip.PRESET_OFF: _("SSP-MMC is off for their preset"),
            Skip.NO_POLICY: _("their preset has a problem"),
            Skip.KEEPS_ANKIS_INTERVALS: _("their preset keeps Anki's intervals"),
            Skip.IN_TRIAL: _("Anki schedules them during your test"),
            Skip.NO_HISTORY: _("no usable review history"),
            Skip.SET_BY_HAND: _("due date set by hand"),
            Skip.ANSWERED_SINCE: _("answered, reset or given a date since"),
            Skip.MOVED_SINCE: _("moved since"),
            Skip.DELETED: _("deleted since"),
        }[self]


@dataclass(frozen=True, kw_only=True)
class Moves:
    """Each array has an entry for each card that moves. Due dates are Anki's day numbers."""

    card_id: Array
    old_due: Array
    old_interval: Array
    new_due: Array
    new_interval: Array
    # This is the count when the plan was made. If it differs when the plan is applied, the card has
    # been answered since.
    reps: Array
    touched_ms: Array  # This is the time of the card's last answer or manual change.

    def __post_init__(self) -> None:
        for column in vars(self).values():
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.card_id)

    @staticmethod
    def none() -> "Moves":
        return Moves(**{column.name: np.zeros(0, np.int64) for column in fields(Moves)})

    def biggest(self) -> "Moves":
        """Returns the few moves that go furthest in each direction."""
        shift = self.new_due - self.old_due
        order = np.argsort(shift, kind="stable")
        sooner = order[shift[order] < 0][:_BIGGEST_EACH_WAY]
        later = order[shift[order] > 0][::-1][:_BIGGEST_EACH_WAY]
        return select(self, np.append(later, sooner))


class Workload(NamedTuple):
    """What the chosen cards have due on each of the coming days, before and after a plan."""

    cards: tuple[Array, Array]
    minutes: tuple[Array, Array]

    @staticmethod
    def of(*, before: Array, after: Array, seconds: Numbers) -> "Workload":
        def by_day(weight: Numbers) -> tuple[Array, Array]:
            return daily_load(before, weight)[:FORECAST_DAYS], daily_load(after, weight)[
                :FORECAST_DAYS
            ]

        return Workload(cards=by_day(1), minutes=by_day(seconds / 60))


@dataclass(frozen=True, kw_only=True)
class Plan:
    title: str
    today: int
    moves: Moves
    kept: int  # This many cards were free to move but did not need to.
    skipped: dict[Skip, int]
    due_before: Array  # This counts the cards due on each coming day, in the whole collection.
    workload: Workload
    # These cards should come sooner, but there is no room for them yet. Their old and new dates are
    # the same, unless they can already move part of the way.
    waiting: Moves = field(default_factory=Moves.none)
    starts_waiting: bool = False  # Some of those cards are not on record as waiting yet.
    # This is the mean change in the moved cards' chance of recall at their next review.
    recall_change: float | None = None
    # If the plan spreads a backlog, this counts the due cards as a catch-up session does. That
    # includes the cards in learning steps, and only those of the search.
    backlog: int | None = None
    # This holds the text of the cards with the biggest moves, by card id.
    card_texts: dict[int, str] = field(default_factory=dict)
    faults: tuple[str, ...] = ()  # These messages say what was passed over, and why.
    exams: dict[Exam, ExamForecast] = field(default_factory=dict)
    session: StudySession | None = None  # Applying the plan builds this session's deck.
    ends_sessions: tuple[str, ...] = ()  # The sessions with these keys are closed.
    settings: dict[int, SettingsChange] = field(default_factory=dict)  # The keys are preset ids.
    stays_on: tuple[str, ...] = ()  # If the plan stops some presets, this names the others.
    rolls_back: int | None = None  # This is the id of the rollback record that the plan undoes.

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
        return not (
            len(self.moves)
            or self.starts_waiting
            or self.settings
            or self.session
            or self.ends_sessions
            or self.rolls_back
        )
