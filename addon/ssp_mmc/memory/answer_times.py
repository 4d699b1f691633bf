"""Estimates how long each card takes to answer, relative to the learner's usual time.

An answer's *slowness* is the log of its seconds, minus the usual log for that kind of answer. We
model it as the card's own lasting slowness plus noise, both normally distributed. The best estimate
of a card's lasting slowness is then the mean over its answers, shrunk towards zero.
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
    """Sums up what each card's timed answers say about its speed."""

    slowness: Array  # This is the sum over the card's timed answers.
    answers: Array

    def at(self, rows: Array | slice) -> "Evidence":
        return Evidence(self.slowness[rows], self.answers[rows])


@dataclass(frozen=True)
class TimeSpread:
    """Holds the standard deviations of lasting slowness and of noise, in log seconds."""

    lasting: float = 0.0
    noise: float = 0.6

    def belief(self, evidence: Evidence) -> tuple[Array, Array]:
        """Returns the mean and variance of each card's lasting slowness, given the evidence."""
        weight = self.lasting**2 / (self.noise**2 + evidence.answers * self.lasting**2)
        return evidence.slowness * weight, self.noise**2 * weight

    def time_factor(self, slowness: Array) -> Array:
        """Converts a lasting slowness to a multiple of the usual time, which averages 1."""
        return np.exp(slowness - self.lasting**2 / 2)

    def expected_time_factor(self, evidence: Evidence) -> Array:
        mean, variance = self.belief(evidence)
        return self.time_factor(mean + variance / 2)


@dataclass(frozen=True)
class AnswerTimes:
    """Describes how long a learner's answers usually take."""

    longest_seconds: float = 60.0  # Longer times are capped, because the learner was away.
    usual_log_seconds: tuple[float, ...] = (2.0,) * 8  # The index is `answer_kind`.

    def seconds(self, taken_ms: Array) -> Array:
        return clamp(taken_ms / 1000, _SHORTEST_ANSWER_MS / 1000, self.longest_seconds)

    def slowness(self, histories: Histories) -> tuple[Array, Array]:
        """Returns the rows that show how fast a card is, and the slowness of each row."""
        rows = _rows_that_show_speed(histories)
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
        """Returns what was known about the card's speed before each of the answers in `rows`."""
        speed_rows, slowness = self.slowness(histories)
        total = np.append(0, np.cumsum(slowness))
        first = speed_rows.searchsorted(histories.start[histories.card[rows]])
        last = speed_rows.searchsorted(rows)
        return Evidence(total[last] - total[first], last - first)


def is_timed(taken_ms: Array) -> Array:
    """Marks answers with a real duration. Imports, "Grade now" and some clients log none."""
    return taken_ms >= _SHORTEST_ANSWER_MS


def answer_kind(histories: Histories, rows: Array) -> Array:
    """Returns 0 to 3 for a first sight and 4 to 7 for a review, from Again to Easy."""
    return histories.grade[rows] - 1 + EASY * (histories.elapsed[rows] > 0)


def measure_answer_times(histories: Histories) -> AnswerTimes:
    rows = _rows_that_show_speed(histories)
    # We mix in a few typical times, so that a short or unusual log cannot distort the quartiles.
    typical = np.log(_TYPICAL_ANSWER_MS / 1000) + np.linspace(-1, 1, 9)
    logs = np.log(histories.taken_ms[rows] / 1000)
    low, middle, high = np.percentile(np.append(logs, typical), [25, 50, 75])
    log_cap = middle + _IDLE_DEVIATIONS * max((high - low) / 1.35, 0.5)
    kind = answer_kind(histories, rows)
    total = np.bincount(kind, np.minimum(logs, log_cap), 8) + middle
    usual = total / (np.bincount(kind, minlength=8) + 1)
    return AnswerTimes(float(np.exp(log_cap)), tuple(usual.tolist()))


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


def _rows_that_show_speed(histories: Histories) -> Array:
    # Same-day steps are left out, because any card is quick to answer minutes after it was seen.
    opens_a_day = histories.is_review | histories.is_first_sight
    return np.flatnonzero(opens_a_day & is_timed(histories.taken_ms))
