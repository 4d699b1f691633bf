"""Converts times to Anki's days, which start at the rollover hour."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from ..memory.arrays import Array
from ..memory.revlog import DAY_SECONDS, age_in_days


@dataclass(frozen=True)
class Clock:
    today: int  # This is Anki's day number.
    cutoff: int  # Tomorrow starts at this Unix time, in seconds.

    @property
    def morning(self) -> int:
        """Returns the time at which today began, ignoring any daylight saving change."""
        return self.cutoff - DAY_SECONDS

    def date_of(self, time_ms: int) -> date:
        return self.date + timedelta(int(self.day_of(np.array([time_ms]))[0]))

    def day_number(self, time_ms: int) -> int:
        """Returns Anki's number for the day on which this time fell."""
        return self.today + int(self.day_of(np.array([time_ms]))[0])

    @property
    def date(self) -> date:
        return datetime.fromtimestamp(self.cutoff).date() - timedelta(days=1)

    def day_of(self, time_ms: Array) -> Array:
        """Returns the day of each time by the wall clock: 0 for today, and negative before.

        Unlike `age_in_days`, this stays right across daylight saving changes. A time in the future
        counts as today.
        """
        ages, which = np.unique(age_in_days(time_ms, self.cutoff), return_inverse=True)
        tomorrow = datetime.fromtimestamp(self.cutoff)
        # Windows cannot convert times near 1970, which stand here for "never".
        oldest = self.cutoff // 86_400 - 7
        edges = [
            [(tomorrow - timedelta(days=min(age, oldest) + back)).timestamp() for back in (1, 0)]
            for age in ages.tolist()
        ]
        start, end = np.reshape(edges, (-1, 2))[which].T * 1000
        return np.minimum(-ages[which] - (time_ms < start) + (time_ms >= end), 0)
