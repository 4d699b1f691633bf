"""Checks the vote's choice against the coming year as the user will really live it.

The vote assumes that every card is studied on its ideal day. A real user has days off, limits and
perhaps a backlog, and takes due cards in Anki's order. We depart from Anki only if that user gains.
"""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..memory.arrays import Array
from ..simulation.cards import SimulatedCards
from ..simulation.totals import FIRST_WEEKS, FIRST_YEAR
from .mastery import Mastery, forecast_mastery
from .model_comparison import ModelRuns, SimulatedTotals
from .price_search import FoundPrice
from .problem import Problem
from .vote import Choice

# The vote's price is simulated at these multiples. The range is narrow below 1, so that a user who
# starts to keep up does not then forget much more than under Anki.
_MULTIPLES = np.geomspace(0.8, 2.4, 5)
_FINE_MULTIPLES = np.geomspace(_MULTIPLES[0], _MULTIPLES[-1], 45)
_NOISE = 0.01  # The simulation cannot tell a change of this share from none.
_MOST_LOSS = 0.04  # Fewer steps may never raise forgetting by more than this share.
_NEARLY_EVERY_DAY = 0.8
_FEW_NEW_CARDS = 365  # This is added to both counts, so that a handful of new cards means little.


class DailyLife(ModelRuns):
    def __init__(self, problem: Problem, cards: SimulatedCards) -> None:
        super().__init__(problem, problem.coming_year(cards))
        self._cards = cards

    @cached_property
    def now(self) -> SimulatedTotals:
        """Returns the totals under Anki's scheduler and the user's own steps, as a single copy."""
        problem = self._problem
        return self.mean(problem.measured, problem.present_scheduler_as_used())

    @cached_property
    def mastery_now(self) -> Mastery:
        problem = self._problem
        scheduler = problem.present_scheduler()
        (mastery,) = forecast_mastery(problem, self._cards, problem.measured, scheduler)
        return mastery

    def without_priorities(self) -> "DailyLife":
        """Returns the same life with all cards of the usual priority, which Anki ignores anyway."""
        plain = copy(self)
        plain.now = self.now
        cards = self._world.cards
        plain._world = replace(self._world, cards=cards.with_priority(np.ones(cards.studied)))
        return plain

    def checked(self, problem: Problem, choice: Choice) -> tuple[Choice, SimulatedTotals]:
        """Returns the choice that suits this user, and the totals that it leads to.

        That is the lowest price at which nothing is lost, so that the gain comes as time. If every
        price loses, Anki's intervals stay.
        """
        if not choice.keeps_ankis_intervals:
            scheduler = problem.scheduler(choice.matrix, choice.matched.price * _MULTIPLES)
            results = _smoothed(self.run(problem.learner, scheduler, copies=len(_MULTIPLES)))
            for accepts_some_loss in sorted({False, problem.has_fewer_steps}):
                if (gains := self._gain(results, accepts_some_loss=accepts_some_loss)).any():
                    place = int(np.argmax(gains if accepts_some_loss else gains > 0))
                    price = float(choice.matched.price * _FINE_MULTIPLES[place])
                    chosen = replace(choice, matched=FoundPrice(price, reached=True))
                    return chosen, results.of_copies(slice(place, place + 1))
        choice = replace(choice, keeps_ankis_intervals=True, merit=0.0)
        if not problem.has_fewer_steps:
            return choice, self.now
        results = self.mean(problem.learner, problem.present_scheduler())
        (gain,) = self._gain(results, accepts_some_loss=True)
        return replace(choice, merit=float(gain)), results

    def _gain(self, results: SimulatedTotals, *, accepts_some_loss: bool) -> Array:
        """Returns, for each copy, the sum of the shares gained in time, forgetting and new cards.

        The gain is 0 if the year takes more time, or if more is forgotten. Fewer steps cost a
        little recall, for which no price may be able to make up. `accepts_some_loss` allows that
        if the loss is small beside the time saved.
        """
        now = self.now
        more_forgotten = _change(results.forgotten_share, now.forgotten_share)
        more_time = _change(results.seconds, now.seconds)[:, FIRST_YEAR]
        # Anki's review limit lets more new cards through when there are fewer reviews.
        more_new = _change(results.new_cards + _FEW_NEW_CARDS, now.new_cards + _FEW_NEW_CARDS)
        allowed = np.clip(-more_time / 3, _NOISE, _MOST_LOSS) * accepts_some_loss
        is_safe = (more_time <= _NOISE) & (more_forgotten[:, FIRST_YEAR] <= allowed)
        # Our intervals save time first and gain knowledge later. Someone who keeps up gets that
        # time at once. Anyone else may never see it, so their first weeks must not lose either.
        if not self._keeps_up:
            is_safe &= more_forgotten[:, FIRST_WEEKS] <= np.maximum(allowed, _NOISE)
        return np.maximum(more_new - more_time - more_forgotten[:, FIRST_YEAR], 0) * is_safe

    @property
    def _keeps_up(self) -> bool:
        full_days = np.isinf(self._world.limits.minutes_by_day).mean()
        return full_days >= _NEARLY_EVERY_DAY and not self._world.cards.is_in_backlog.any()


def _change(ours: Array, present: Array) -> Array:
    """Returns the share by which ours is higher, as a mean over the models."""
    return ((ours + 1e-9) / (present + 1e-9)).mean(axis=0) - 1


def _smoothed(results: SimulatedTotals) -> SimulatedTotals:
    """Fits a parabola through the totals at `_MULTIPLES`, and reads it at `_FINE_MULTIPLES`."""
    coarse, fine = (np.vander(np.log(multiples), 3) for multiples in (_MULTIPLES, _FINE_MULTIPLES))
    return results.blended(fine @ np.linalg.pinv(coarse))
