"""Reproduces Anki's SM-2 scheduler, without its fuzz."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..memory.arrays import Array, Numbers, clamp
from ..memory.grades import AGAIN, EASY
from ..memory.model import MAX_INTERVAL
from .card_facts import CardFacts
from .scheduler import AnkiScheduler, by_copy

_EASE_CHANGE = np.array([0, -0.2, -0.15, 0, 0.15])
_LOWEST_EASE = 1.3


@dataclass(frozen=True, kw_only=True)
class Sm2Options:
    """Holds a preset's SM-2 options. The defaults are the same as Anki's."""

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
            # Anki's Rust code rounds halves up, whereas numpy would round them to even.
            return clamp(np.floor(days * modifier + 0.5), least, self.max_interval)

        late = np.maximum(waited - planned, 0)
        hard = passed(planned * self.hard_factor, planned + 1 if self.hard_factor > 1 else 1)
        good = passed((planned + late / 2) * ease, (hard if self.hard_factor > 1 else planned) + 1)
        easy = passed((planned + late) * ease * self.easy_bonus, good + 1)
        least = max(self.least_after_lapse, 1)
        again = clamp(np.floor(planned * self.lapse_factor + 0.5), least, self.max_interval)
        return np.choose(grade - 1, [again, hard, good, easy])


@dataclass
class AnkiSm2(AnkiScheduler):
    options: Sm2Options = Sm2Options()
    # This multiplies the interval modifier. It may have one entry for each copy of a simulation.
    stretch: Sequence[float] = (1.0,)
    lapse_grade: int = AGAIN  # The user presses this button when they forget.

    def __post_init__(self) -> None:
        self.max_interval = self.options.max_interval

    def would_give(self, cards: CardFacts) -> Array:
        answer = cards.answer
        after_review = self.options.next_interval(
            planned=cards.sm2_interval,
            waited=answer.days,
            ease=self._ease(cards),
            grade=np.maximum(answer.grade, self.lapse_grade),
            stretch=by_copy(self.stretch, cards),
        )
        # An answer within the same day changes the interval only while the card is being learned.
        is_learning = cards.sm2_ease == 0
        first = self.options.first_interval(answer.grade)
        after_step = np.where(is_learning, first, cards.sm2_interval)
        return np.where(answer.days >= 1, after_review, after_step)

    def remember(self, cards: CardFacts, answered: CardFacts, intervals: Array) -> None:
        answer = answered.answer
        change = _EASE_CHANGE[np.maximum(answer.grade, self.lapse_grade)]
        ease = np.maximum(self._ease(answered) + change, _LOWEST_EASE)
        cards.sm2_ease[answered.number] = np.where(answer.days >= 1, ease, answered.sm2_ease)
        cards.sm2_interval[answered.number] = intervals

    def _ease(self, cards: CardFacts) -> Array:
        return np.where(cards.sm2_ease == 0, self.options.starting_ease, cards.sm2_ease)
