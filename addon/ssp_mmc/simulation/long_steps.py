"""Follows simulated cards through learning and relearning steps of a day or more."""

from math import inf

import numpy as np

from ..memory.arrays import Array
from ..memory.model import GRADES
from ..memory.step_options import ListedSteps, StepOptions


class LongSteps:
    """Holds each card's position: a learning step, a relearning step, or review, in that order."""

    def __init__(self, options: StepOptions, cards: int) -> None:
        self._first_relearning = len(options.learning)
        self._review = len(options.learning) + len(options.relearning)
        self._position = np.full(cards, self._review)

        # The table has a row for each position, and in it the outcome of each grade.
        relearning = self._rows(options.relearning, first=self._first_relearning)
        in_review = [(self._review, inf)] * len(GRADES)
        lapse = relearning[0][0] if relearning else in_review[0]
        table = [*self._rows(options.learning, first=0), *relearning, [lapse, *in_review[1:]]]
        next_position, days = np.moveaxis(np.array(table), -1, 0)
        self._next_position = next_position.astype(int)
        self._days = np.floor(days)

    def is_in_steps(self, cards: Array) -> Array:
        return self._position[cards] < self._review

    def is_learning(self, cards: Array) -> Array:
        return self._position[cards] < self._first_relearning

    def introduce(self, cards: Array, grade: Array, scheduled: Array) -> Array:
        """Does the same as `answer`, for the first answer to new cards."""
        if not self._first_relearning:
            return scheduled
        self._position[cards] = 0
        return self.answer(cards, grade, scheduled)

    def answer(self, cards: Array, grade: Array, scheduled: Array) -> Array:
        """Moves the cards on, and returns their intervals.

        A card gets the scheduler's interval, from `scheduled`, only if it is now in review.
        """
        cell = self._position[cards], grade - 1
        self._position[cards] = self._next_position[cell]
        return np.where(self.is_in_steps(cards), self._days[cell], scheduled)

    def _rows(self, minutes: tuple[float, ...], *, first: int) -> list[list[tuple[int, float]]]:
        def outcome(place: int, grade: int) -> tuple[int, float]:
            end, days = ListedSteps(minutes).until_another_day(place, grade)
            return first + end if days < inf else self._review, days

        return [[outcome(place, grade) for grade in GRADES] for place in range(len(minutes))]
