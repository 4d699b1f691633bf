"""Defines the settings that the user chooses for a preset."""

import datetime
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .errors import UserError, require_between
from .memory.step_options import StepOptions
from .policy.goals import GOALS, goal_class
from .translation import _

MOST_MINUTES = 1440
MOST_SECONDS = 3600
# Searches are limited in length because every sync sends the settings whole.
_LONGEST_SEARCH = 4000
MOST_NEW_PER_DAY = 9999
TRIAL_DAYS = 90
FORGOT, REMEMBERED = "forgot", "remembered"  # The user may mean either by pressing Hard.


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
    """The forecast that was made when an exam was planned."""

    made_on: str  # This date is in ISO format.
    recall: float  # This is the recall expected on the day of the exam.
    days: tuple[int, ...]  # These days are counted from `made_on`.
    # For the morning of each of `days`, this is the recall at the exam if study stopped then.
    secured: tuple[float, ...]


@dataclass(frozen=True)
class Exam:
    search: str
    date: str  # This date is in ISO format.
    minutes_per_day: float
    # Each term of the search that names a deck is paired with that deck's id.
    decks: tuple[tuple[str, int], ...] = ()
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
    """A range of days on which no card that the search finds should be due."""

    search: str
    first: str  # Both dates are in ISO format.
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
    """The forecast that was made on the day when the preset was switched on.

    Both tuples of minutes have one entry for each month, which holds the minutes of study a day.
    """

    made_on: str  # This date is in ISO format.
    minutes_as_before: tuple[float, ...]
    minutes: tuple[float, ...]
    reviews: float  # This field and the next two are means over the year.
    pass_rate: float
    new_per_day: float
    # These have one entry for each month. Releases before 3.0.0 did not store them.
    monthly_reviews: tuple[float, ...] = ()
    monthly_pass_rates: tuple[float, ...] = ()


@dataclass(frozen=True)
class SharedBudget:
    """The daily budget of the whole collection. Each preset that shares it holds a copy."""

    minutes: float
    # All of those presets use this price of forgetting, so a minute buys as much in each.
    price: float

    def __post_init__(self) -> None:
        require_between(_("Minutes a day"), self.minutes, 1, MOST_MINUTES)
        require_between(_("The price of forgetting"), self.price, 1e-6, 1e7)


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A test in which Anki schedules half of the notes. Each preset in the test holds a copy."""

    seed: int  # This number and a note's id decide the note's half. See `cards/halves.py`.
    started_ms: int
    ended_ms: int | None = None  # This is set if the user ended the test early.
    # This is the part of the expected saving that comes from fewer steps. Phones dilute that part.
    steps_share: float = 0.0
    is_decided: bool = False  # The user has seen the result, and has chosen how to go on.

    def __post_init__(self) -> None:
        require_between(_("The test's seed"), self.seed, 0, 2**32)
        require_between(_("The test's start"), self.started_ms, 0, 2**53)


@dataclass(frozen=True)
class NewLimit:
    """Anki's limit on a preset's new cards a day, before and after we set it to fit the budget."""

    former: int
    ours: int


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One preset's settings.

    Only values that differ from the defaults are stored, so the defaults are part of the stored
    format.
    """

    enabled: bool = False
    left_out: tuple[int, ...] = ()  # These parts of the preset stay off. See `Preset.parts`.
    goal: str = "knowledge"
    target_stability: float = 365.0  # In days.
    retire_mastered: bool = False
    # Both costs are in seconds. None means that the measured cost is used.
    success_cost: float | None = None
    failure_cost: float | None = None
    balance: float = 0.0  # This runs from -1 (less study time) to 1 (more knowledge).
    # If this budget is set, it decides the price instead of `balance`.
    minutes_per_day: float | None = None
    shared_budget: SharedBudget | None = None  # This counts only if `minutes_per_day` is None.
    # The user says that they will study every due card, whatever their log and Anki's limits say.
    keeps_up: bool = False
    hard_means: str | None = None  # This is `FORGOT` or `REMEMBERED`, once the user has said.
    retention_floor: float = 0.7
    retention_ceiling: float = 0.99
    per_card_cost: bool = True
    priorities: tuple[Priority, ...] = ()  # A card gets the first priority whose search finds it.
    # Forecasts assume this many new cards a day. None means the user's recent pace.
    new_per_day: float | None = None
    # While we have shortened the preset's steps, this holds the steps that it had before.
    former_steps: StepOptions | None = None
    new_limit: NewLimit | None = None
    on_phones: bool = False
    exams: tuple[Exam, ...] = ()
    breaks: tuple[Break, ...] = ()
    # These are the kinds of card on which recall has fallen short of the model's prediction. See
    # `schedulers/limits.py`.
    fallbacks: tuple[str, ...] = ()
    first_forecast: FirstForecast | None = field(default=None, compare=False)
    offers_seen: tuple[str, ...] = ()  # See `operations/offers.py`.
    trial: Trial | None = None

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise UserError(_("Unknown goal: {goal}.").format(goal=self.goal))
        if self.hard_means not in (None, FORGOT, REMEMBERED):
            raise UserError(_("Unknown meaning of Hard: {value}.").format(value=self.hard_means))
        require_between(_("Target stability"), self.target_stability, 1, 36500)
        require_between(_("Balance"), self.balance, -1, 1)
        require_between(
            _("The lowest chance of recall (retention floor)"), self.retention_floor, 0.3, 0.98
        )
        require_between(
            _("The highest chance of recall (retention ceiling)"),
            self.retention_ceiling,
            self.retention_floor,
            0.995,
        )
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

    @property
    def hard_is_lapse(self) -> bool:
        return self.hard_means == FORGOT

    @property
    def has_budget(self) -> bool:
        return bool(self.minutes_per_day or self.shared_budget)

    def without_exams(self, exams: Container[Exam]) -> "Settings":
        return replace(self, exams=tuple(exam for exam in self.exams if exam not in exams))

    def without_shared_budget(self) -> "Settings":
        """Returns a copy without the collection's budget, or any pace that was set to fit it."""
        pace = None if self.new_limit else self.new_per_day
        return replace(self, shared_budget=None, new_limit=None, new_per_day=pace)

    def without_slider_or_budget(self) -> "Settings":
        return replace(self, balance=0.0, minutes_per_day=None, shared_budget=None)

    def policy_inputs(self) -> "Settings":
        """Returns a copy in which the fields that do not affect the policy have their defaults."""
        return replace(
            self.switched_off(),
            on_phones=False,
            first_forecast=None,
            offers_seen=(),
            trial=None,
            fallbacks=self.fallbacks,
            shared_budget=self.shared_budget,
            new_per_day=self.new_per_day,
        )

    def vote_inputs(self) -> "Settings":
        """Like `policy_inputs`, but also resets the fields that apply only after the vote."""
        is_priced = goal_class(self.goal).is_priced
        target = Settings.target_stability if is_priced else self.target_stability
        return replace(
            self.policy_inputs().without_slider_or_budget(),
            retire_mastered=False,
            target_stability=target,
            priorities=(),
        )

    def switched_off(self) -> "Settings":
        return replace(
            self.without_shared_budget(),
            enabled=False,
            left_out=(),
            former_steps=None,
            exams=(),
            breaks=(),
            fallbacks=(),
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
            keeps_up=self.keeps_up,
            hard_means=None if self.hard_is_lapse else self.hard_means,
            fallbacks=self.fallbacks,
        )
        return self.policy_inputs() != usual


class SettingsChange(NamedTuple):
    """A change of settings, given as the settings before and after it.

    Applying the change alters only the fields that differ between the two, so anything else that
    was changed in the meantime is kept.
    """

    before: Settings
    after: Settings

    def reversed(self) -> "SettingsChange":
        return SettingsChange(before=self.after, after=self.before)

    def applied_to(self, present: Settings) -> Settings:
        before = vars(self.before)
        changed = {name: new for name, new in vars(self.after).items() if new != before[name]}
        for name in ("exams", "breaks"):
            added = [item for item in getattr(self.after, name) if item not in before[name]]
            # Items are matched by key, because the stored exam may have had its forecast renewed.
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
