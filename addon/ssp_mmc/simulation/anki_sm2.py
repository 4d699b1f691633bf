"""Anki's own SM-2, without its fuzz."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array, Numbers, clamp
from ..memory.model import EASY, MAX_INTERVAL
from .scheduler import Answers, Cards, Scheduler

_EASE_CHANGE = np.array([0, -0.2, -0.15, 0, 0.15])
_LOWEST_EASE = 1.3


@dataclass(frozen=True, kw_only=True)
class Sm2Options:
    """A preset's options, at Anki's defaults."""

    starting_ease: float = 2.5
    easy_bonus: float = 1.3
    hard_factor: float = 1.2
    interval_modifier: float = 1.0
    lapse_factor: float = 0.0
    least_after_lapse: int = 1
    graduating_interval: int = 1
    easy_interval: int = 4
    max_interval: int = MAX_INTERVAL

    def first_interval(self, grade: Array) -> Array:
        days = np.where(grade == EASY, self.easy_interval, self.graduating_interval)
        return clamp(days, 1, self.max_interval)

    def next_interval(
        self, *, planned: Array, waited: Array, ease: Array, grade: Array, stretch: Numbers = 1.0
    ) -> Array:
        modifier = self.interval_modifier * stretch

        def passed(days: Array, least: Array | int) -> Array:
            # Rust rounds halves up.
            return clamp(np.floor(days * modifier + 0.5), least, self.max_interval)

        late = np.maximum(waited - planned, 0)
        hard = passed(planned * self.hard_factor, planned + 1 if self.hard_factor > 1 else 1)
        good = passed((planned + late / 2) * ease, (hard if self.hard_factor > 1 else planned) + 1)
        easy = passed((planned + late) * ease * self.easy_bonus, good + 1)
        least = max(self.least_after_lapse, 1)
        again = clamp(np.floor(planned * self.lapse_factor + 0.5), least, self.max_interval)
        return np.choose(grade - 1, [again, hard, good, easy])


def next_ease(ease: Array, grade: Array) -> Array:
    return np.maximum(ease + _EASE_CHANGE[grade], _LOWEST_EASE)


@dataclass
class AnkiSm2(Scheduler):
    options: Sm2Options = Sm2Options()
    stretch: Sequence[float] = (1.0,)  # of the interval modifier, in each copy of the world

    def start(self, cards: Cards) -> Array:
        self._stretch = np.take(self.stretch, cards.copy)
        is_new = cards.first_grade > 0
        self.ease = np.where(is_new, self.options.starting_ease, cards.ease)
        first = self.options.first_interval(cards.first_grade)
        self.planned = np.where(is_new, first, cards.interval)
        return self.planned

    def answer(self, answers: Answers) -> Array:
        cards = answers.cards
        ease = self.ease[answers.cards]
        days = self.options.next_interval(
            planned=self.planned[cards],
            waited=answers.waited,
            ease=ease,
            grade=answers.grade,
            stretch=self._stretch[cards],
        )
        self.ease[cards] = next_ease(ease, answers.grade)
        self.planned[cards] = days
        return days
