"""Anki's days, which start at the rollover hour."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from ..memory.arrays import Array
from ..memory.revlog import DAY_SECONDS, age_in_days


@dataclass(frozen=True)
class Clock:
    today: int  # Anki's day number
    cutoff: int  # when tomorrow starts

    @property
    def morning(self) -> int:
        """When today began, give or take a change of clocks."""
        return self.cutoff - DAY_SECONDS

    def date_of(self, time_ms: int) -> date:
        return self.date + timedelta(int(self.day_of(np.array([time_ms]))[0]))

    @property
    def date(self) -> date:
        return datetime.fromtimestamp(self.cutoff).date() - timedelta(days=1)

    def day_of(self, time_ms: Array) -> Array:
        """Days from today by the wall clock, at most 0. Unlike ages, they survive DST changes."""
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
