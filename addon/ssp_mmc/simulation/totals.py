"""Simulates several copies of a world at once, and keeps only the sums that a vote needs."""

import numpy as np

from ..memory.arrays import Array
from ..schedulers.scheduler import Scheduler
from .run import Reviews, Run, Spans
from .study import study_to_the_end
from .world import MONTHS, YEAR, World

FIRST_MONTHS = 2  # The period `FIRST_WEEKS` is this long.
FIRST_WEEKS, FIRST_YEAR, WHOLE_RUN = range(3)
_GRACE_DAYS = 7  # A card that fell due in the last week may only be waiting for a study day.


class Totals:
    """Each array has one row for each copy. Sums are scaled from the sample to the real cards."""

    def __init__(self, world: World, copies: int) -> None:
        self._world = world
        self._copies = copies
        self._year = min(YEAR, world.days)
        self._ends = (self._year * FIRST_MONTHS / MONTHS, self._year, world.days)
        # These arrays have one column for each period: `FIRST_WEEKS`, `FIRST_YEAR` and `WHOLE_RUN`.
        self.seen_days = np.zeros((copies, len(self._ends)))
        self.known_days = np.zeros((copies, len(self._ends)))
        self.seconds = np.zeros((copies, len(self._ends)))
        # These arrays have one column for each month of the first year.
        self.monthly_seconds = np.zeros((copies, MONTHS))
        self.monthly_reviews = np.zeros((copies, MONTHS))
        self.monthly_passes = np.zeros((copies, MONTHS))
        self.new_cards = np.zeros(copies)  # This many are started in the first year.
        self.backlog = np.zeros(copies)  # This many cards are overdue when the run ends.

    @property
    def forgotten_days(self) -> Array:
        return np.maximum(self.seen_days - self.known_days, 1e-9)

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        times = reviews.times
        cell = self._month_cell(reviews.card, reviews.day)
        self._add_spans(spans, times)
        self._add_seconds(cell, times * reviews.expected_seconds)
        self.monthly_reviews += self._by_month(cell, times)[:, :MONTHS]
        self.monthly_passes += self._by_month(cell, times * reviews.recall)[:, :MONTHS]

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        self._add_spans(spans, np.ones(len(spans.card)))
        self._add_seconds(self._month_cell(firsts.card, firsts.day), firsts.seconds)
        self.new_cards += self._sum(firsts.card, firsts.day < self._year)
        first_day = np.zeros(len(spans.card))
        first_day[spans.card.searchsorted(firsts.card)] = firsts.day
        for column, end in enumerate(self._ends):
            self.seen_days[:, column] = self._sum(spans.card, np.maximum(end - first_day, 0))

    def _add_spans(self, spans: Spans, times: Array) -> None:
        area = self._world.learner.model.recalled_days
        known = times * area(spans.state, spans.end - spans.start)
        earlier = (spans.start < 0).nonzero()[0]
        before_run = self._sum(
            spans.card[earlier], area(spans.state.at(earlier), -spans.start[earlier])
        )
        for period, end in enumerate(self._ends):
            known_by_then = known * (spans.start < end)
            across = ((spans.start < end) & (spans.end > end)).nonzero()[0]
            known_by_then[across] = area(spans.state.at(across), end - spans.start[across])
            self.known_days[:, period] += self._sum(spans.card, known_by_then) - before_run

    def _add_seconds(self, cell: Array, seconds: Array) -> None:
        sums = self._by_month(cell, seconds)
        self.monthly_seconds += sums[:, :MONTHS]
        self.seconds += np.cumsum(sums, axis=1)[:, [FIRST_MONTHS - 1, MONTHS - 1, MONTHS]]

    def _month_cell(self, card: Array, day: Array) -> Array:
        """Returns where `_by_month` counts an answer to each card on each day."""
        month = np.minimum(day.astype(np.intp) * MONTHS // self._year, MONTHS)
        return card % self._copies * (MONTHS + 1) + month

    def _by_month(self, cell: Array, values: Array) -> Array:
        """Returns the sums for each month of the first year, and then one for all later days."""
        sums = np.bincount(cell, values, self._copies * (MONTHS + 1))
        return sums.reshape(self._copies, -1) * self._world.cards.scale

    def _sum(self, card: Array, values: Array) -> Array:
        return np.bincount(card % self._copies, values, self._copies) * self._world.cards.scale


def simulate_copies(world: World, scheduler: Scheduler, copies: int) -> Totals:
    totals = Totals(world, copies)
    run = Run(world, scheduler, totals, copies)
    # Repeats are an approximation, and a single year is quick enough without them.
    study_to_the_end(run, repeat_stuck=world.days > YEAR)
    overdue = np.flatnonzero(run.due < world.days - _GRACE_DAYS)
    totals.backlog += np.bincount(overdue % copies, minlength=copies) * world.cards.scale
    return totals
