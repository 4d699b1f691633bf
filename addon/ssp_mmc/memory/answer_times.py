"""How long each card takes to answer, relative to the learner's usual time.

An answer's *slowness* is its log seconds less the usual for that kind of answer. It is the sum of
the card's lasting trait and noise, both normal, so the best estimate shrinks the card's mean.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, clamp
from .history import Histories
from .model import EASY

_IDLE_DEVIATIONS = 3
_SHORTEST_ANSWER_MS = 200
_TYPICAL_ANSWER_MS = 7000
_PRIOR_CARDS = 50


class Evidence(NamedTuple):
    slowness: Array  # summed over the card's timed answers
    answers: Array

    def at(self, rows: Array | slice) -> "Evidence":
        return Evidence(self.slowness[rows], self.answers[rows])


@dataclass(frozen=True)
class TimeSpread:
    """Standard deviations, in log seconds."""

    lasting: float = 0.0
    noise: float = 0.6

    def belief(self, evidence: Evidence) -> tuple[Array, Array]:
        """The mean and variance of a card's lasting slowness."""
        weight = self.lasting**2 / (self.noise**2 + evidence.answers * self.lasting**2)
        return evidence.slowness * weight, self.noise**2 * weight

    def time_factor(self, slowness: Array) -> Array:
        """The multiple of the usual time, which is 1 on average."""
        return np.exp(slowness - self.lasting**2 / 2)

    def expected_time_factor(self, evidence: Evidence) -> Array:
        mean, variance = self.belief(evidence)
        return self.time_factor(mean + variance / 2)


@dataclass(frozen=True)
class AnswerTimes:
    """What a learner's answers usually take."""

    longest_seconds: float = 60.0  # beyond this, the learner was away
    usual_log_seconds: tuple[float, ...] = (2.0,) * 8  # by `answer_kind`

    def seconds(self, taken_ms: Array) -> Array:
        return clamp(taken_ms / 1000, _SHORTEST_ANSWER_MS / 1000, self.longest_seconds)

    def slowness(self, histories: Histories) -> tuple[Array, Array]:
        """The rows that tell a card's speed, and the slowness of each."""
        rows = _telling_rows(histories)
        return rows, self.slowness_of(
            seconds=histories.taken_ms[rows] / 1000,
            grade=histories.grade[rows],
            is_review=histories.is_review[rows],
        )

    def slowness_of(self, *, seconds: Array, grade: Array, is_review: Array) -> Array:
        usual = np.take(self.usual_log_seconds, grade - 1 + EASY * is_review)
        return np.log(self.seconds(1000 * seconds)) - usual

    def evidence(self, histories: Histories, *, with_last: bool = True) -> Evidence:
        rows, slowness = self.slowness(histories)
        if not with_last:
            is_earlier = ~np.roll(histories.is_first, -1)[rows]
            rows = rows[is_earlier]
            slowness = slowness[is_earlier]
        card = histories.card[rows]
        count = len(histories.length)
        return Evidence(np.bincount(card, slowness, count), np.bincount(card, minlength=count))

    def evidence_before(self, histories: Histories, rows: Array) -> Evidence:
        """What was known of the card's speed before each of these answers."""
        telling, slowness = self.slowness(histories)
        total = np.append(0, np.cumsum(slowness))
        first = telling.searchsorted(histories.start[histories.card[rows]])
        last = telling.searchsorted(rows)
        return Evidence(total[last] - total[first], last - first)


def is_timed(taken_ms: Array) -> Array:
    """Imports, "Grade now" and some clients log no time."""
    return taken_ms >= _SHORTEST_ANSWER_MS


def answer_kind(histories: Histories, rows: Array) -> Array:
    """0 to 3 for a first sight by its grade, and 4 to 7 for a review."""
    return histories.grade[rows] - 1 + EASY * (histories.elapsed[rows] > 0)


def measure_answer_times(histories: Histories) -> AnswerTimes:
    rows = _telling_rows(histories)
    # A few typical answers keep a short or odd log from setting the scale.
    typical = np.log(_TYPICAL_ANSWER_MS / 1000) + np.linspace(-1, 1, 9)
    logs = np.log(histories.taken_ms[rows] / 1000)
    low, middle, high = np.percentile(np.append(logs, typical), [25, 50, 75])
    fence = middle + _IDLE_DEVIATIONS * max((high - low) / 1.35, 0.5)
    kind = answer_kind(histories, rows)
    total = np.bincount(kind, np.minimum(logs, fence), 8) + middle
    usual = total / (np.bincount(kind, minlength=8) + 1)
    return AnswerTimes(float(np.exp(fence)), tuple(usual.tolist()))


def measure_spread(histories: Histories, times: AnswerTimes) -> TimeSpread:
    """Splits the variance of slowness into the part within cards and the part between them."""
    rows, slowness = times.slowness(histories)
    card = histories.card[rows]
    total = np.bincount(card, slowness)
    count = np.bincount(card)
    total = total[count > 0]
    count = count[count > 0]
    repeats = len(rows) - len(count)
    if not repeats:
        return TimeSpread()
    noise = max((np.square(slowness).sum() - (total**2 / count).sum()) / repeats, 0.01)
    repeated = (count > 1).sum()
    lasting = max(slowness.var() - noise, 0) * repeated / (repeated + _PRIOR_CARDS)
    return TimeSpread(float(np.sqrt(lasting)), float(np.sqrt(noise)))


def _telling_rows(histories: Histories) -> Array:
    # A step minutes after an answer is quick on any card.
    opens_a_day = histories.is_review | histories.is_first_sight
    return np.flatnonzero(opens_a_day & is_timed(histories.taken_ms))
