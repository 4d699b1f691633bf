"""Finds the logged answer times that are not the time that the answer took.

A real timer hardly ever gives the same millisecond twice. So a time that many answers share is
either Anki's "Maximum answer seconds", or a value that an importer made up.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .history import Histories

SHORTEST_ANSWER_MS = 200
_DEFAULT_CAP_MS = 60_000
_LONGEST_GAP_MS = 900_000  # After a longer gap between two answers, the user was away.
_MOST_TIMES_USUAL = 3  # The same goes for a gap that is this many times the usual one.
_LEAST_REPEATS = 20
# Some clients log whole seconds. A time stands out only if it is this many times as common as the
# times one second to either side.
_TIMES_NEIGHBOURS = 3
_LEAST_OTHER_ANSWERS = 100
_TOO_QUICK_MS = 2000  # Nobody sets a cap this low.
_LIKELY_CAP_MS = 30_000
# If more answers than this share reach the cap, it cuts off study and not just idling.
_OFTEN_CAPPED = 0.25


@dataclass(frozen=True, kw_only=True)
class LoggedTimes:
    """Describes how a preset's answer times were logged."""

    caps_ms: tuple[int, ...] = (_DEFAULT_CAP_MS,)
    made_up_ms: tuple[int, ...] = ()
    capped_share: float = 0.0
    untimed_share: float = 0.0
    # A capped answer usually took this long, going by the gaps between answers. It is 0 if the
    # gaps do not tell.
    usual_capped_ms: float = 0.0

    @property
    def is_often_capped(self) -> bool:
        return self.capped_share > _OFTEN_CAPPED

    def is_timed(self, taken_ms: Array) -> Array:
        """Marks answers with a real duration. Imports, "Grade now" and some clients log none."""
        return (taken_ms >= SHORTEST_ANSWER_MS) & ~_is_among(taken_ms, self.made_up_ms)

    def is_capped(self, taken_ms: Array) -> Array:
        return _is_among(taken_ms, self.caps_ms)

    def uncapped_ms(self, taken_ms: Array, gap_ms: Array) -> Array:
        """Returns the times, with the gap since the previous answer in place of a capped time."""
        is_capped = self.is_capped(taken_ms)
        capped_ms = taken_ms[is_capped]
        gap_ms = gap_ms[is_capped]
        usual = np.maximum(capped_ms, self.usual_capped_ms)
        longest = _MOST_TIMES_USUAL * usual if self.usual_capped_ms else _LONGEST_GAP_MS
        was_present = (gap_ms >= capped_ms) & (gap_ms <= longest)
        uncapped = taken_ms.astype(float)
        uncapped[is_capped] = np.where(was_present, gap_ms, usual)
        return uncapped


def check_logged_times(histories: Histories) -> LoggedTimes:
    taken_ms = histories.taken_ms
    if not taken_ms.size:
        return LoggedTimes()
    repeated = _repeated_times(taken_ms)
    is_varied = (taken_ms >= SHORTEST_ANSWER_MS) & ~_is_among(taken_ms, repeated)
    has_real_times = is_varied.sum() >= _LEAST_OTHER_ANSWERS

    caps = {_DEFAULT_CAP_MS}
    made_up = []
    for value in repeated:
        is_highest = has_real_times and value == taken_ms.max()
        if value >= _LIKELY_CAP_MS or (is_highest and value > _TOO_QUICK_MS):
            caps.add(value)
        elif has_real_times or value <= _TOO_QUICK_MS:
            made_up.append(value)

    found = LoggedTimes(caps_ms=tuple(sorted(caps)), made_up_ms=tuple(made_up))
    is_capped = found.is_capped(taken_ms)
    gaps = histories.gap_ms[is_capped & (histories.gap_ms >= taken_ms)]
    gaps = gaps[gaps <= _LONGEST_GAP_MS]
    return LoggedTimes(
        caps_ms=found.caps_ms,
        made_up_ms=found.made_up_ms,
        capped_share=float(is_capped.mean()),
        untimed_share=float(1 - found.is_timed(taken_ms).mean()),
        usual_capped_ms=float(np.median(gaps)) if len(gaps) >= _LEAST_REPEATS else 0.0,
    )


def _repeated_times(taken_ms: Array) -> tuple[int, ...]:
    """Returns the whole numbers of seconds, in milliseconds, that far too many answers share."""
    whole = taken_ms[(taken_ms % 1000 == 0) & (taken_ms > 0)]
    values, counts = np.unique(whole, return_counts=True)
    count_of = dict(zip(values.tolist(), counts.tolist(), strict=True))
    least = max(_LEAST_REPEATS, len(taken_ms) / 200)
    return tuple(
        value
        for value, count in count_of.items()
        if count >= least
        and count > _TIMES_NEIGHBOURS * max(count_of.get(value + side, 0) for side in (-1000, 1000))
    )


def _is_among(taken_ms: Array, values: tuple[int, ...]) -> Array:
    # For one card's few answers, this is many times quicker than np.isin.
    found = np.zeros(np.shape(taken_ms), bool)
    for value in values:
        found |= taken_ms == value
    return found
