"""Estimates how long each card takes to answer, relative to the learner's usual time.

An answer's *slowness* is the log of its seconds, minus the usual log for that kind of answer. We
model it as the card's own lasting slowness plus noise, both normally distributed. The best estimate
of a card's lasting slowness is then the mean over its answers, shrunk towards zero.

A long answer usually means that the learner was away, so it is capped. But if most of a card's
answers are long, the card is a *long card*, such as a problem among words. It counts at its own
time, with no cap and next to no shrinking.
"""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from ..json_object import Json, with_tuples
from .arrays import Array, clamp, run_starts
from .grades import EASY
from .history import Histories
from .logged_times import SHORTEST_ANSWER_MS, LoggedTimes, check_logged_times

_IDLE_DEVIATIONS = 3
_LONGEST_SECONDS = 1800  # Even a long card's answers are capped at this.
_LONG_CARD_WEIGHT = 100  # Each answer of a long card counts as this many.
_LEAST_CARDS_TO_JUDGE = 4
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
    # A new card may turn out to be a long card, so on average it takes this many times as long.
    new_card_factor: float = 1.0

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


class Tally(NamedTuple):
    """Holds sums over timed answers, from which `AnswerTimes.weighed` makes the evidence."""

    answers: Array
    long_answers: Array  # These took over half of the time at which we cap an answer.
    very_long_answers: Array  # These took all of that time.
    slowness: Array
    uncapped_slowness: Array


class CardTallies(NamedTuple):
    """Holds each card's sums, without and with its last answer."""

    before_last: Tally
    with_last: Tally


@dataclass(frozen=True)
class AnswerTimes:
    """Describes how long a learner's answers usually take."""

    longest_seconds: float = 60.0  # Longer times are capped, because the learner was away.
    usual_log_seconds: tuple[float, ...] = (2.0,) * 8  # The index is `answer_kind`.
    logged: LoggedTimes = LoggedTimes()
    # It usually takes two long answers to make a long card. If this is true, one very long answer
    # is enough.
    trusts_one_answer: bool = False

    def seconds(self, histories: Histories) -> Array:
        """Returns how long each answer really took. An untimed answer gets the usual time."""
        rows = np.arange(len(histories.card))
        return self.seconds_at(histories, rows, self.by_card(histories))

    def seconds_at(self, histories: Histories, rows: Array, tallies: CardTallies) -> Array:
        """Does the same as `seconds` for some rows, given the result of `by_card`."""
        taken_ms = histories.taken_ms[rows]
        capped, uncapped = self._readings(taken_ms, histories.gap_ms[rows])
        is_long = self._makes_long_card(tallies.with_last)[histories.card[rows]]
        seconds = np.where(is_long, uncapped, capped)
        untimed = np.flatnonzero(~self.logged.is_timed(taken_ms))
        kind = answer_kind(histories, rows[untimed])
        seconds[untimed] = np.exp(np.take(self.usual_log_seconds, kind))
        return seconds

    def is_long_card(self, histories: Histories) -> Array:
        return self._makes_long_card(self.by_card(histories).with_last)

    def by_card(self, histories: Histories) -> CardTallies:
        rows, tally = self.tally(histories)
        card = histories.card[rows].astype(np.intp)
        # Each card has two cells: one for its earlier answers, and one for its last.
        is_last = rows == (histories.start + histories.length - 1)[card]
        cell = 2 * card + is_last
        sums = [np.bincount(cell, part, 2 * len(histories.length)) for part in tally]
        return CardTallies(
            before_last=Tally(*(part[::2] for part in sums)),
            with_last=Tally(*(part[::2] + part[1::2] for part in sums)),
        )

    def tally(self, histories: Histories) -> tuple[Array, Tally]:
        """Returns the rows that show how fast a card is, and a tally for each of those rows."""
        rows = _rows_that_show_speed(histories, self.logged)
        kind = answer_kind(histories, rows)
        return rows, self.tally_of(histories.taken_ms[rows], histories.gap_ms[rows], kind)

    def tally_of(self, taken_ms: Array, gap_ms: Array, kind: Array) -> Tally:
        usual = np.take(self.usual_log_seconds, kind)
        capped, uncapped = self._readings(taken_ms, gap_ms)
        is_cut_off = self.logged.is_capped(taken_ms) & (not self.logged.is_often_capped)
        return Tally(
            answers=np.ones(len(kind)),
            long_answers=is_cut_off | (capped >= self.longest_seconds / 2),
            very_long_answers=is_cut_off | (capped >= self.longest_seconds),
            slowness=np.log(capped) - usual,
            uncapped_slowness=np.log(uncapped) - usual,
        )

    def weighed(self, tally: Tally) -> Evidence:
        is_long = self._makes_long_card(tally)
        return Evidence(
            np.where(is_long, _LONG_CARD_WEIGHT * tally.uncapped_slowness, tally.slowness),
            np.where(is_long, _LONG_CARD_WEIGHT * tally.answers, tally.answers),
        )

    def evidence(self, histories: Histories) -> Evidence:
        return self.weighed(self.by_card(histories).with_last)

    def evidence_before(
        self, histories: Histories, rows: Array, *, with_own: bool = False
    ) -> Evidence:
        """Returns what was known about the card's speed before each of the answers in `rows`.

        `with_own` also counts the time of that answer itself.
        """
        speed_rows, tally = self.tally(histories)
        first = speed_rows.searchsorted(histories.start[histories.card[rows]])
        last = speed_rows.searchsorted(rows + with_own)
        totals = (np.append(0, np.cumsum(part)) for part in tally)
        return self.weighed(Tally(*(total[last] - total[first] for total in totals)))

    def to_json(self) -> Json:
        return asdict(self)

    @staticmethod
    def from_json(stored: Json) -> "AnswerTimes":
        logged = LoggedTimes(**with_tuples(stored["logged"]))
        parts: Json = with_tuples(stored) | {"logged": logged}
        return AnswerTimes(**parts)

    def _readings(self, taken_ms: Array, gap_ms: Array) -> tuple[Array, Array]:
        """Returns each answer's seconds if the card is of the usual kind, and if it is long."""
        uncapped = self.logged.uncapped_ms(taken_ms, gap_ms) / 1000
        usual = uncapped if self.logged.is_often_capped else taken_ms / 1000
        shortest = SHORTEST_ANSWER_MS / 1000
        longest = max(_LONGEST_SECONDS, self.longest_seconds)
        return clamp(usual, shortest, self.longest_seconds), clamp(uncapped, shortest, longest)

    def _makes_long_card(self, tally: Tally) -> Array:
        is_sure = (tally.long_answers >= 2) | (
            self.trusts_one_answer & (tally.very_long_answers > 0)
        )
        return is_sure & (2 * tally.long_answers > tally.answers)


def answer_kind(histories: Histories, rows: Array) -> Array:
    """Returns 0 to 3 for a first sight and 4 to 7 for a review, from Again to Easy."""
    return histories.grade[rows] - 1 + EASY * (histories.elapsed[rows] > 0)


def measure_answer_times(histories: Histories) -> AnswerTimes:
    logged = check_logged_times(histories)
    rows = _rows_that_show_speed(histories, logged)
    taken_ms = histories.taken_ms[rows]
    if logged.is_often_capped:
        taken_ms = logged.uncapped_ms(taken_ms, histories.gap_ms[rows])

    # We mix in a few typical times, so that a short or unusual log cannot distort the quartiles.
    typical = np.log(_TYPICAL_ANSWER_MS / 1000) + np.linspace(-1, 1, 9)
    logs = np.log(taken_ms / 1000)
    low, middle, high = np.percentile(np.append(logs, typical), [25, 50, 75])
    log_cap = middle + _IDLE_DEVIATIONS * max((high - low) / 1.35, 0.5)

    kind = answer_kind(histories, rows)
    total = np.bincount(kind, np.minimum(logs, log_cap), 8) + middle
    usual = total / (np.bincount(kind, minlength=8) + 1)
    times = AnswerTimes(float(np.exp(log_cap)), tuple(usual.tolist()), logged)
    return replace(times, trusts_one_answer=_does_one_answer_tell(histories, times))


def measure_spread(histories: Histories, times: AnswerTimes) -> TimeSpread:
    """Splits the variance of slowness into the part within cards and the part between them."""
    rows, tally = times.tally(histories)
    card = histories.card[rows]
    slowness = tally.slowness
    total = np.bincount(card, slowness)
    count = np.bincount(card)
    total = total[count > 0]
    count = count[count > 0]
    spread = TimeSpread()
    if repeats := len(card) - len(count):
        noise = max((np.square(slowness).sum() - (total**2 / count).sum()) / repeats, 0.01)
        repeated = (count > 1).sum()
        lasting = max(slowness.var() - noise, 0) * repeated / (repeated + _PRIOR_CARDS)
        spread = TimeSpread(float(np.sqrt(lasting)), float(np.sqrt(noise)))
    if not times.is_long_card(histories).any():
        return spread

    # With no lasting slowness at all, even a long card would be shrunk to the usual time.
    spread = replace(spread, lasting=max(spread.lasting, spread.noise / 2))
    factors = spread.expected_time_factor(times.evidence(histories))[histories.length > 0]
    return replace(spread, new_card_factor=float(max(factors.mean(), 1)))


def _does_one_answer_tell(histories: Histories, times: AnswerTimes) -> bool:
    """Returns whether cards whose first answer was very long have mostly gone on that way."""
    rows, tally = times.tally(histories)
    card = histories.card[rows]
    is_first = run_starts(card)
    is_later = np.isin(card, card[is_first & tally.very_long_answers]) & ~is_first
    cards = len(np.unique(card[is_later]))
    return bool(cards >= _LEAST_CARDS_TO_JUDGE and tally.long_answers[is_later].mean() > 0.75)


def _rows_that_show_speed(histories: Histories, logged: LoggedTimes) -> Array:
    # Same-day steps are left out, because any card is quick to answer minutes after it was seen.
    opens_a_day = histories.is_review | histories.is_first_sight
    return np.flatnonzero(opens_a_day & logged.is_timed(histories.taken_ms))
