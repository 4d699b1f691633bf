"""Implements the schedulers from before memory models, which climb a ladder of intervals."""

from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array
from ..memory.grades import AGAIN, GOOD
from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler

_RUNGS = 40  # By this rung, even the lowest ease gives an interval of over a century.


def _rung_of(cards: CardFacts, ladder: Array) -> Array:
    """Returns each card's starting rung: the highest that its present interval has reached."""
    return np.maximum(np.searchsorted(ladder, cards.sm2_interval, side="right") - 1, 0)


@dataclass
class Ladder(Scheduler):
    """Each answer moves a card up one rung, unless it restarts the card at the bottom.

    A lapse restarts a card that is on rung `restarts_from` or above.
    """

    days: Array
    restarts_from: int = 0

    def start(self, cards: CardFacts) -> Array:
        self.rung = _rung_of(cards, self.days)
        return self.days[self.rung]

    def intervals(self, cards: CardFacts) -> Array:
        rung = self.rung[cards.number]
        restarts = (cards.answer.grade == AGAIN) & (rung >= self.restarts_from)
        rung = np.where(restarts, 0, np.minimum(rung + 1, len(self.days) - 1))
        self.rung[cards.number] = rung
        return self.days[rung]


def sm0() -> Ladder:
    return Ladder(np.append([1, 7, 16], 35 * 2.0 ** np.arange(11)), restarts_from=4)


def leitner() -> Ladder:
    return Ladder(2.0 ** np.arange(7))


def fixed_table() -> Ladder:
    return Ladder(np.array([1.0, 3, 7, 14, 30, 60, 120, 240, 365]))


def _sm2_days(ease: Array, rung: Array) -> Array:
    return np.where(rung == 0, 1, 6 * ease ** (rung - 1.0))


class OriginalSm2(Scheduler):
    """SuperMemo 2. Again, Hard, Good and Easy are its grades 2 to 5."""

    def start(self, cards: CardFacts) -> Array:
        self.ease = np.full(len(cards), 2.5)
        self.rung = _rung_of(cards, _sm2_days(np.array(2.5), np.arange(_RUNGS)))
        self.planned = _sm2_days(self.ease, self.rung)
        return self.planned

    def intervals(self, cards: CardFacts) -> Array:
        rows = cards.number
        passed = cards.answer.grade > AGAIN
        miss = 4 - cards.answer.grade
        change = passed * (0.1 - miss * (0.08 + 0.02 * miss))
        self.ease[rows] = np.maximum(self.ease[rows] + change, 1.3)
        self.rung[rows] = np.minimum(self.rung[rows] + 1, _RUNGS - 1) * passed
        self.planned[rows] = self._next_days(rows)
        return self.planned[rows]

    def _next_days(self, rows: Array) -> Array:
        rung = self.rung[rows]
        grown = np.minimum(self.planned[rows], 1e6) * self.ease[rows]
        return np.where(rung < 2, np.where(rung == 0, 1, 6), grown)


class Sm4(OriginalSm2):
    """SuperMemo 4: SM-2's intervals in a matrix that learns from reviews done late."""

    _EASES = np.arange(13, 41) / 10
    _LEARNING_RATE = 0.2

    def start(self, cards: CardFacts) -> Array:
        self.matrix = np.rint(_sm2_days(self._EASES[:, None], np.arange(_RUNGS)))
        return super().start(cards)

    def intervals(self, cards: CardFacts) -> Array:
        entry = self._entry(cards.number)
        held = self.matrix[entry]
        outlasted = (cards.answer.days > np.rint(held)) & (cards.answer.grade >= GOOD)
        moved = held + self._LEARNING_RATE * (cards.answer.days - held)
        self.matrix[entry[0][outlasted], entry[1][outlasted]] = moved[outlasted]
        return super().intervals(cards)

    def _next_days(self, rows: Array) -> Array:
        return self.matrix[self._entry(rows)]

    def _entry(self, rows: Array) -> tuple[Array, Array]:
        row = np.rint((self.ease[rows] - self._EASES[0]) * 10).astype(int)
        return np.minimum(row, len(self._EASES) - 1), self.rung[rows]


class PaperAnki(Scheduler):
    """The stand-in for Anki in the SSP-MMC paper."""

    def start(self, cards: CardFacts) -> Array:
        self.streak, self.lapses = np.zeros((2, len(cards)))
        return np.ones(len(cards))

    def intervals(self, cards: CardFacts) -> Array:
        rows = cards.number
        passed = cards.answer.grade > AGAIN
        self.lapses[rows] += ~passed
        streak = self.streak[rows] * passed
        self.streak[rows] = streak + passed
        return np.maximum(2.5 - 0.15 * self.lapses[rows], 1.2) ** streak
