"""Describes everything about a simulation except the scheduler."""

from dataclasses import dataclass, replace
from math import inf

from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel
from .cards import SimulatedCards

YEAR = 365
MONTHS = 12
FIVE_YEARS = 1825


@dataclass(frozen=True, kw_only=True)
class DailyLimits:
    """Holds the daily limits. Cards that do not fit have to wait, so a backlog can build up."""

    # This limits the expected time, because the learner must decide whether to stop before knowing
    # how the next answer will go.
    minutes: float = inf
    # These further limits apply to the first day, the second day and so on, and then repeat. A day
    # off has 0 minutes.
    minutes_by_day: tuple[float, ...] = (inf,)
    spent_today: float = 0.0  # This many minutes of the first day are already used up.
    new_first: bool = False  # If this is true, new cards get their time before reviews do.
    # If this is given, so many new cards are on offer on each day, in place of an even pace.
    new_by_day: tuple[float, ...] = ()
    reviews: float = inf
    # In Anki, new cards normally get only what the reviews leave of the review limit.
    new_ignore_review_limit: bool = False
    # The minutes and the review limit are multiplied by this. It may have one entry for each copy.
    multiple: tuple[float, ...] = (1.0,)

    @property
    def are_absent(self) -> bool:
        return min(self.minutes, *self.minutes_by_day, self.reviews) == inf and not self.new_by_day

    def minutes_on(self, day: int) -> float:
        minutes = min(self.minutes, self.minutes_by_day[day % len(self.minutes_by_day)])
        return minutes if day else max(minutes - self.spent_today, 0)


@dataclass(frozen=True)
class World:
    learner: Learner
    cards: SimulatedCards
    days: int
    limits: DailyLimits = DailyLimits()
    max_interval: int = MAX_INTERVAL
    retire_at: float = inf  # A card that reaches this stability is never shown again.
    # After this many lapses, a card is suspended as a leech and counts as forgotten.
    suspend_at: float = inf
    seed: int = 0
    # If this is true, cards start on the due dates that they really have, and a scheduler of ours
    # may move them only as far as a reschedule would. Otherwise each starts on its ideal date.
    starts_from_due_dates: bool = False
    # If this is true, daily limits are applied to one day at a time. See `day_by_day.py`.
    has_single_days: bool = False

    def sampled(self, size: int) -> "World":
        return replace(self, cards=self.cards.within(self.days).resampled(size))

    def under(self, model: MemoryModel) -> "World":
        """Returns the same world, with a learner whose memory follows `model`."""
        return replace(self, learner=self.learner.under(model))
