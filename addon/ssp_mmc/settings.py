"""What the user chooses for a preset."""

import datetime
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .errors import UserError, require_between
from .memory.step_options import StepOptions
from .policy.goals import GOALS
from .translation import _

MOST_MINUTES = 1440
MOST_SECONDS = 3600
_LONGEST_SEARCH = 4000  # settings are sent whole at every sync
MOST_NEW_PER_DAY = 9999


@dataclass(frozen=True)
class Priority:
    search: str
    weight: float

    def __post_init__(self) -> None:
        require_between(_("A priority"), self.weight, 0.1, 10)
        if not self.search.strip():
            raise UserError(_("A priority needs a search, such as tag:important."))


@dataclass(frozen=True, kw_only=True)
class FirstExamForecast:
    """What an exam's plan expected when it was made."""

    made_on: str  # ISO
    recall: float  # on the day of the exam
    days: tuple[int, ...]  # from then
    secured: tuple[float, ...]  # on those mornings, the recall at the exam if study stopped


@dataclass(frozen=True)
class Exam:
    search: str
    date: str  # ISO
    minutes_per_day: float
    decks: tuple[tuple[str, int], ...] = ()  # the search's terms that name a deck, with its id
    promise: FirstExamForecast | None = None

    def __post_init__(self) -> None:
        require_between(_("Minutes a day"), self.minutes_per_day, 1, MOST_MINUTES)
        datetime.date.fromisoformat(self.date)

    @property
    def key(self) -> str:
        return self.search

    def days_from(self, today: datetime.date) -> int:
        return (datetime.date.fromisoformat(self.date) - today).days


@dataclass(frozen=True)
class Break:
    """Days on which none of these cards is to be due."""

    search: str
    first: str  # ISO dates
    last: str

    def __post_init__(self) -> None:
        self.days_from(datetime.date.min)

    @property
    def key(self) -> str:
        return repr(self)

    def days_from(self, today: datetime.date) -> tuple[int, int]:
        first, last = (datetime.date.fromisoformat(day) - today for day in (self.first, self.last))
        return first.days, last.days


@dataclass(frozen=True, kw_only=True)
class FirstForecast:
    """What was forecast on the day of switching on. Minutes are a day's, for each month."""

    made_on: str  # ISO
    minutes_as_before: tuple[float, ...]
    minutes: tuple[float, ...]
    reviews: float  # this and the rest are means over the year
    pass_rate: float
    new_per_day: float


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are part of the stored format, which holds only what differs from them."""

    enabled: bool = False
    left_out: tuple[int, ...] = ()  # Parts of the preset that stay off. See `Preset.parts`.
    goal: str = "knowledge"
    target_stability: float = 365.0  # days
    retire_mastered: bool = False
    success_cost: float | None = None  # seconds; None means as measured
    failure_cost: float | None = None
    balance: float = 0.0  # from -1, less time, to 1, more knowledge
    minutes_per_day: float | None = None  # sets the price in place of `balance`
    retention_floor: float = 0.7
    retention_ceiling: float = 0.99
    per_card_cost: bool = True
    priorities: tuple[Priority, ...] = ()  # the first match counts
    new_per_day: float | None = None  # assumed in forecasts; None means the recent pace
    former_steps: StepOptions | None = None  # what the preset had, while it has fewer from us
    on_phones: bool = False
    exams: tuple[Exam, ...] = ()
    breaks: tuple[Break, ...] = ()
    fallbacks: tuple[str, ...] = ()  # where recall has fallen short of the model; see limits.py
    first_forecast: FirstForecast | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise UserError(_("Unknown goal: {goal}.").format(goal=self.goal))
        require_between(_("Target stability"), self.target_stability, 1, 36500)
        require_between(_("Balance"), self.balance, -1, 1)
        require_between(_("Retention floor"), self.retention_floor, 0.3, 0.98)
        require_between(_("Retention ceiling"), self.retention_ceiling, self.retention_floor, 0.995)
        for name, value, low, high in (
            (_("Success cost"), self.success_cost, 0.1, MOST_SECONDS),
            (_("Failure cost"), self.failure_cost, 0.1, MOST_SECONDS),
            (_("Minutes a day"), self.minutes_per_day, 1, MOST_MINUTES),
            (_("New cards a day"), self.new_per_day, 0, MOST_NEW_PER_DAY),
        ):
            if value is not None:
                require_between(name, value, low, high)

    @property
    def needs_phone_script(self) -> bool:
        return self.enabled and self.on_phones

    def without_exams(self, exams: Container[Exam]) -> "Settings":
        return replace(self, exams=tuple(exam for exam in self.exams if exam not in exams))

    def policy_inputs(self) -> "Settings":
        """Without the fields that leave the policy as it is."""
        return replace(
            self.switched_off(), on_phones=False, first_forecast=None, fallbacks=self.fallbacks
        )

    def vote_inputs(self) -> "Settings":
        """Also without those that come on top of the vote."""
        return replace(
            self.policy_inputs(),
            retire_mastered=False,
            balance=0.0,
            minutes_per_day=None,
            priorities=(),
        )

    def switched_off(self) -> "Settings":
        return replace(
            self, enabled=False, left_out=(), former_steps=None, exams=(), breaks=(), fallbacks=()
        )

    @property
    def shapes_intervals(self) -> bool:
        """Whether the user asks for anything that Anki's own scheduler cannot give."""
        usual = Settings(
            target_stability=self.target_stability,
            success_cost=self.success_cost,
            failure_cost=self.failure_cost,
            per_card_cost=self.per_card_cost,
            new_per_day=self.new_per_day,
            fallbacks=self.fallbacks,
        )
        return self.policy_inputs() != usual


class SettingsChange(NamedTuple):
    """It alters only what differs, so that it keeps whatever else was changed meanwhile."""

    before: Settings
    after: Settings

    def reversed(self) -> "SettingsChange":
        return SettingsChange(before=self.after, after=self.before)

    def applied_to(self, present: Settings) -> Settings:
        before = vars(self.before)
        changed = {name: new for name, new in vars(self.after).items() if new != before[name]}
        for name in ("exams", "breaks"):
            added = [item for item in getattr(self.after, name) if item not in before[name]]
            # An exam stays the same one while its promise is renewed.
            gone = {item.key for item in set(before[name]) ^ set(getattr(self.after, name))}
            changed[name] = (
                *(item for item in getattr(present, name) if item.key not in gone),
                *added,
            )
        return replace(present, **changed)


def require_storable(search: str) -> None:
    if len(search) > _LONGEST_SEARCH:
        raise UserError(
            _("That selection is too long to store. Tag the cards, and search for the tag.")
        )
