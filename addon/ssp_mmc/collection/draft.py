"""A plan in the making: which cards may move, what they want, and where they are put."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
from anki.consts import CARD_TYPE_NEW

from ..memory.arrays import Array, clamp
from ..memory.model import State
from ..planning.diary import Bookings, Diary
from ..planning.placement import daily_load
from ..planning.plan import FORECAST_DAYS, Moves, Plan, Skip
from ..planning.settings import Exam
from .repair import as_repaired, find_repairs
from .snapshot import Group
from .study import Study
from .tables import read_due_days

USUAL_SECONDS = 10.0  # for cards of which only the date is read
_RECENT_DAYS = 60


class Draft:
    """Its arrays follow the snapshot's cards; those of `diary` follow `rows`."""

    def __init__(
        self,
        study: Study,
        card_ids: Array | None,
        *,
        override_manual: bool = False,
        just_synced: bool = False,
    ) -> None:
        self.study = study
        self.found = study.snapshot(card_ids)
        self.repairs = find_repairs(self.found, just_synced=just_synced)
        self.snapshot = as_repaired(self.found, self.repairs)
        self.movable = self.snapshot.chosen.copy()
        self.skipped = dict[Skip, int]()
        cards = self.snapshot.cards
        size = len(self.movable)
        self.rows = np.flatnonzero(cards.is_review & ~cards.is_suspended)

        self.state = State.unknown(size)
        self.price = np.ones(size)
        self.pace = np.ones(size)
        self.ideal = np.ones(size)
        self.seconds = np.full(size, USUAL_SECONDS)
        self.last, self.max_interval = np.zeros((2, size), int)
        self._usual_load = 0.0
        self.week = np.ones((size, 7), np.float32)
        is_on = np.zeros(size, bool)
        self.groups = [
            group
            for group in self.snapshot.groups
            if group.preset.settings.enabled and self.movable[group.rows].any()
        ]
        for group in self.groups:
            is_on[group.rows] = True

        self.skip(Skip.NEW, cards.type == CARD_TYPE_NEW)
        self.skip(Skip.SUSPENDED, cards.is_suspended)
        self.skip(Skip.LEARNING, ~cards.is_review)
        self.skip(Skip.PRESET_OFF, ~is_on)
        for group in self.groups:
            if self.movable[group.rows].any():
                self._appraise(group)
        self.skip(Skip.NO_HISTORY, np.isnan(self.state.stability))
        if not override_manual:
            self.skip(Skip.SET_BY_HAND, self.snapshot.is_set_by_hand)

    def skip(self, reason: Skip, where: Array) -> None:
        if count := int((self.movable & where).sum()):
            self.skipped[reason] = self.skipped.get(reason, 0) + count
            self.movable &= ~where

    def skip_exam_cards(self, among: Iterable[Exam] | None = None) -> None:
        """Leaves cards to these exams, or to all stored ones, unless they are over."""
        for exam in self.study.presets.exams if among is None else among:
            if exam.days_from(self.study.clock.date) >= 0:
                self.skip(Skip.EXAM, self.study.matches(exam.search, self.snapshot.cards.id))

    @cached_property
    def diary(self) -> Diary:
        cards = self.snapshot.cards
        rows = self.rows
        today = self.study.clock.today
        bookings = Bookings(
            note=cards.note[rows],
            due=cards.due[rows] - today,
            last=self.last[rows],
            movable=self.movable[rows],
            ideal=self.ideal[rows],
            max_interval=self.max_interval[rows],
            seconds=self.seconds[rows],
            week=self.week[rows],
            seed=cards.id[rows] + cards.reps[rows],
        )
        others = np.maximum(self._cards_a_day - daily_load(bookings.due, 1), 0)
        return Diary(
            bookings,
            others * (np.median(bookings.seconds) if rows.size else USUAL_SECONDS),
            self._usual_load,
        )

    def cost(self, cards: Array, days: Array) -> Array:
        """From today on, if these cards of the diary are next reviewed on these days."""
        rows = self.rows[cards]
        total = np.zeros(len(cards))
        for group in self.groups:
            if (own := np.isin(rows, group.rows)).any():
                tuning = self.study.tuning(group.preset)
                at = rows[own]
                cost = tuning.cost_of_review_after(
                    self.state.at(at), days[own] - self.last[at], self.price[at]
                )
                total[own] = self.pace[at] * cost / tuning.problem.goal.survival(-self.last[at])
        return total

    def plan(self, title: str) -> Plan:
        cards = self.snapshot.cards
        today = self.study.clock.today
        diary = self.diary
        moved = diary.due != diary.bookings.due
        rows = self.rows[moved]
        due = diary.due[moved]
        moves = Moves(
            card_id=cards.id[rows],
            old_due=cards.due[rows],
            old_interval=cards.interval[rows],
            new_due=due + today,
            new_interval=clamp(due - self.last[rows], 1, self.max_interval[rows]),
            reps=cards.reps[rows],
            touched_ms=self.snapshot.touched_ms[rows],
        )
        kept = int(self.movable.sum()) - len(moves)
        due_before = self._cards_a_day[:FORECAST_DAYS]
        return Plan(title, today, moves, kept, dict(self.skipped), due_before, self.repairs)

    def restrict(self, movable: Array) -> None:
        """Narrows what the diary may move next, by a mask over its cards."""
        self.diary.bookings = replace(self.diary.bookings, movable=movable)

    @cached_property
    def _cards_a_day(self) -> Array:
        return cards_a_day(self.study)

    def _appraise(self, group: Group) -> None:
        rows = group.rows
        preset = group.preset
        found = self.study.appraise(group)
        self.state.put(rows, found.state)
        self.price[rows] = found.price
        self.pace[rows] = found.pace
        self.last[rows] = group.last_day
        self.ideal[rows] = np.nan_to_num(found.interval, nan=1)
        self.seconds[rows] = np.nan_to_num(found.review_seconds, nan=USUAL_SECONDS)
        self.max_interval[rows] = preset.baseline.options.max_interval
        self.week[rows] = preset.week(self.study.clock.date.weekday())
        recent = group.histories.taken_ms[group.histories.age < _RECENT_DAYS]
        self._usual_load += found.tuning.times.seconds(recent).sum() / _RECENT_DAYS


def cards_a_day(study: Study) -> Array:
    return daily_load(read_due_days(study.col) - study.clock.today, 1).astype(int)
