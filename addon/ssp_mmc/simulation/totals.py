"""Simulates several copies of a world at once, and keeps only the sums that a vote needs."""

import numpy as np

from ..memory.arrays import Array
from ..memory.model import AGAIN
from ..schedulers.scheduler import Scheduler
from .run import Reviews, Run, Spans
from .world import World

YEAR = 365
MONTHS = 12


class Totals:
    """Each array has one row for each copy. Sums are scaled from the sample to the real cards."""

    def __init__(self, world: World, copies: int) -> None:
        self._world = world
        self._copies = copies
        self._ends = (min(YEAR, world.days), world.days)
        # These arrays have one column for the first year, and one for the whole run.
        self.seen_days = np.zeros((copies, 2))
        self.known_days = np.zeros((copies, 2))
        self.seconds = np.zeros((copies, 2))
        # These arrays cover only the first year.
        self.monthly_seconds = np.zeros((copies, MONTHS))
        self.reviews = np.zeros(copies)
        self.passes = np.zeros(copies)

    @property
    def forgotten_days(self) -> Array:
        return np.maximum(self.seen_days - self.known_days, 1e-9)

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        self._add_spans(spans)
        self._add_seconds(reviews.card, reviews.day, reviews.expected_seconds)
        in_first_year = reviews.day < self._ends[0]
        self.reviews += self._sum(reviews.card, in_first_year)
        self.passes += self._sum(reviews.card, in_first_year & (reviews.grade > AGAIN))

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        self._add_spans(spans)
        self._add_seconds(firsts.card, firsts.day, firsts.seconds)
        first_day = np.zeros(len(spans.card))
        first_day[firsts.card] = firsts.day
        for column, end in enumerate(self._ends):
            self.seen_days[:, column] = self._sum(spans.card, np.maximum(end - first_day, 0))

    def _add_spans(self, spans: Spans) -> None:
        area = self._world.learner.model.recalled_days
        known = area(spans.state, spans.end - spans.start)
        earlier = (spans.start < 0).nonzero()[0]
        known_before_run = area(spans.state.at(earlier), -spans.start[earlier])
        known_in_first_year = known * (spans.start < self._ends[0])
        across = ((spans.start < self._ends[0]) & (spans.end > self._ends[0])).nonzero()[0]
        known_in_first_year[across] = area(
            spans.state.at(across), self._ends[0] - spans.start[across]
        )
        for column, days in enumerate((known_in_first_year, known)):
            self.known_days[:, column] += self._sum(spans.card, days) - self._sum(
                spans.card[earlier], known_before_run
            )

    def _add_seconds(self, card: Array, day: Array, seconds: Array) -> None:
        month = np.minimum(day * MONTHS // self._ends[0], MONTHS).astype(int)
        cell = card % self._copies * (MONTHS + 1) + month
        sums: Array = np.bincount(cell, seconds, self._copies * (MONTHS + 1)).reshape(
            self._copies, -1
        )
        sums = sums * self._world.cards.scale
        self.monthly_seconds += sums[:, :MONTHS]
        self.seconds += np.column_stack([sums[:, :MONTHS].sum(axis=1), sums.sum(axis=1)])

    def _sum(self, card: Array, values: Array) -> Array:
        return np.bincount(card % self._copies, values, self._copies) * self._world.cards.scale


def simulate_copies(world: World, scheduler: Scheduler, copies: int) -> Totals:
    totals = Totals(world, copies)
    Run(world, scheduler, totals, copies).to_the_end(repeat_stuck=True)
    return totals
