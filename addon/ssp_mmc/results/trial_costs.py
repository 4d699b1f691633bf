"""Predicts what each card would cost during a trial, under either scheduler.

The predictions use nothing that happened after the card's half could have mattered. They match the
halves, and they take most of the noise out of the comparison. A wrong prediction makes the result
less precise, but does not bias it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..memory.arrays import Array
from ..memory.model import GRADES
from ..settings import TRIAL_DAYS
from ..simulation.answer_log import simulated_answers
from ..simulation.cards import SimulatedCards
from ..simulation.run import Reviews
from ..simulation.world import DailyLimits, World

OURS, ANKIS = 0, 1  # These index the two halves.
_SIMULATED_CARDS = 150_000
_LIVES_RANGE = (2, 40)  # Each card in study is simulated this many times.
_NEW_CARDS = 6000


def trial_worlds(policy: CalibratedPolicy, cards: SimulatedCards) -> tuple[World, World]:
    """Returns a world for each half. The cards must have the due days that Anki gave them."""
    problem = policy.problem
    world = replace(problem.coming_year(cards), days=TRIAL_DAYS, limits=DailyLimits())
    return world, replace(world, learner=problem.measured)


class NewCards(NamedTuple):
    """Describes the first answers to the cards that were first seen during a trial."""

    day: Array
    grade: Array
    seconds: Array
    time_factor: Array  # This is estimated from the first answer alone.


class TrialCosts:
    """Every result has a row for each half, and is in seconds."""

    def __init__(self, policy: CalibratedPolicy, cards: SimulatedCards) -> None:
        self._count = cards.studied
        self._lives = int(np.clip(_SIMULATED_CARDS / max(cards.studied, 1), *_LIVES_RANGE))
        self._noise = float(np.expm1(policy.learner.spread.noise**2))
        self._first_seconds = _first_answer_seconds(policy)

        lives = replace(cards, new_cards=0, scale=1 / self._lives).copies(self._lives)
        everyone = replace(lives, new_cards=_NEW_CARDS, new_per_day=_NEW_CARDS)
        schedulers = policy.scheduler, policy.problem.present_scheduler_as_used()
        self._answers = [
            simulated_answers(world, scheduler)[0]
            for world, scheduler in zip(trial_worlds(policy, everyone), schedulers, strict=True)
        ]

    def of_studied(self, days: int) -> Array:
        """Returns the expected time of each card that was in study, over the first `days`."""
        by_life = [self._by_card(own, own.expected_seconds, days) for own in self._answers]
        return np.array([self._studied(own).mean(axis=1) for own in by_life])

    def of_new(self, cards: NewCards, days: int) -> Array:
        """Returns the expected time of each of these cards, given how its first answer went."""
        days_seen = np.clip(days - cards.day, 1, TRIAL_DAYS)
        usual = np.array(
            [self._new_curves(own)[cards.grade - 1, days_seen - 1] for own in self._answers]
        )
        later = np.maximum(usual - self._first_seconds[cards.grade - 1], 0)
        return cards.seconds + cards.time_factor * later

    def of_a_new_card(self) -> Array:
        """Returns the mean time of a card that is first seen on some day of the trial."""
        totals = [
            (own.seconds * (1 - own.day / TRIAL_DAYS))[own.card >= self._first_new].sum()
            for own in self._answers
        ]
        return np.array(totals) / _NEW_CARDS

    def variance(self, new_cards: float) -> Array:
        """Returns the variance that chance gives the total time, with this many new cards."""
        variances = []
        for own in self._answers:
            seconds = self._by_card(own, own.seconds, TRIAL_DAYS)
            noise = self._noise * self._by_card(own, own.seconds**2, TRIAL_DAYS)
            studied = self._studied(seconds).var(axis=1, ddof=1) + self._studied(noise).mean(axis=1)
            # On average, a new card is in study for half of the trial.
            new = self._by_card(own, own.seconds, TRIAL_DAYS // 2)[self._first_new :].var()
            variances.append(studied.sum() + new_cards * (new + noise[self._first_new :].mean()))
        return np.array(variances)

    @property
    def _first_new(self) -> int:
        return self._count * self._lives

    def _by_card(self, answers: Reviews, amounts: Array, days: int) -> Array:
        weights = amounts * (answers.day < days)
        return np.bincount(answers.card, weights, self._first_new + _NEW_CARDS)

    def _studied(self, by_card: Array) -> Array:
        return by_card[: self._first_new].reshape(self._count, self._lives)

    def _new_curves(self, answers: Reviews) -> Array:
        """Returns a new card's time so far, with a row for each first grade and a column a day."""
        is_new = answers.card >= self._first_new
        first_grade = answers.grade[is_new & (answers.day == 0)] - 1
        grade = first_grade[answers.card[is_new] - self._first_new]
        cell = grade * TRIAL_DAYS + answers.day[is_new].astype(int)
        sums = np.bincount(cell, answers.seconds[is_new], len(GRADES) * TRIAL_DAYS)
        cards = np.maximum(np.bincount(first_grade, minlength=len(GRADES)), 1)
        return sums.reshape(len(GRADES), -1).cumsum(axis=1) / cards[:, None]


def _first_answer_seconds(policy: CalibratedPolicy) -> Array:
    """Returns the usual time of a new card's very first answer, for each grade."""
    usual_log_seconds = np.array(policy.times.usual_log_seconds[: len(GRADES)])
    spread = policy.learner.spread
    return np.exp(usual_log_seconds + (spread.lasting**2 + spread.noise**2) / 2)
