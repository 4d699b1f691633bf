"""What the user chooses for a preset, and the form in which it is stored."""

import datetime
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..errors import UserError, require_between
from ..policy.goals import GOALS, goal_class
from ..translation import _

FORMAT_VERSION = 1
MOST_MINUTES = 1440
MOST_SECONDS = 3600


class NewerFormatError(UserError):
    pass


@dataclass(frozen=True)
class Priority:
    search: str
    weight: float

    def __post_init__(self) -> None:
        require_between(_("A priority"), self.weight, 0.1, 10)
        if not self.search.strip():
            raise UserError(_("A priority needs a search, such as tag:important."))


@dataclass(frozen=True)
class Exam:
    search: str
    date: str  # ISO
    minutes_per_day: float

    def __post_init__(self) -> None:
        require_between(_("Minutes a day"), self.minutes_per_day, 1, MOST_MINUTES)
        datetime.date.fromisoformat(self.date)

    def days_from(self, today: datetime.date) -> int:
        return (datetime.date.fromisoformat(self.date) - today).days


@dataclass(frozen=True)
class Settings:
    enabled: bool = False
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
    on_phones: bool = False
    exams: tuple[Exam, ...] = ()
    enabled_at_ms: int = 0  # later answers carry our intervals
    fitted_parameters: tuple[float, ...] = ()  # for when Anki's FSRS is off
    fitted_answers: int = 0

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
        ):
            if value is not None:
                require_between(name, value, low, high)
        if self.minutes_per_day and not goal_class(self.goal).is_priced:
            raise UserError(_("A daily budget needs the goal “Same knowledge, less time”."))

    def shaping(self) -> "Settings":
        """Without the fields that leave the policy as it is."""
        return replace(
            self,
            enabled=False,
            on_phones=False,
            exams=(),
            enabled_at_ms=0,
            fitted_parameters=(),
            fitted_answers=0,
        )

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @staticmethod
    def from_json(stored: Any) -> "Settings":
        try:
            parts = dict(stored)
            if parts.pop("version") > FORMAT_VERSION:
                raise NewerFormatError(
                    _("These settings come from a newer SSP-MMC. Update the add-on.")
                )
            parts["priorities"] = tuple(Priority(**row) for row in parts.get("priorities", ()))
            parts["exams"] = tuple(Exam(**row) for row in parts.get("exams", ()))
            parts["fitted_parameters"] = tuple(parts.get("fitted_parameters", ()))
            return Settings(**parts)
        except (TypeError, KeyError, ValueError, AttributeError) as error:
            message = _("The stored settings are damaged ({error}). Save them again.")
            raise UserError(message.format(error=error)) from error
