"""Builds a plan from the cards that may move, the intervals they want, and the days they get."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..cards.snapshot import CardSnapshot, PresetCards
from ..memory.arrays import Array, clamp, select
from .due_dates import DueDates, ReviewCards
from .placement import DaysOff, daily_load, shortest_fuzz
from .plan import FORECAST_DAYS, Moves, Plan, Skip, Workload
from .room import Room, has_backlog, usual_day

USUAL_SECONDS = 10.0  # This review time is assumed for cards of which we read only the due date.


class WantedIntervals(NamedTuple):
    """The intervals that one preset's cards should get, or NaN without a usable history."""

    group: PresetCards
    interval: Array
    seconds: Array | float = USUAL_SECONDS  # The next review should take this long.
    recent_seconds_a_day: float = 0.0
    # Fuzz may not make an interval longer than this. With None, the preset's maximum applies.
    limit: Array | None = None


@dataclass
class MovableCards:
    """Narrows down a snapshot's chosen cards, and counts those left out for each reason."""

    mask: Array
    skipped: dict[Skip, int] = field(default_factory=dict)

    @staticmethod
    def in_review(snapshot: CardSnapshot) -> "MovableCards":
        movable = MovableCards(snapshot.chosen.copy())
        movable.skip(Skip.NEW, snapshot.cards.is_new)
        movable.skip(Skip.SUSPENDED, snapshot.cards.is_suspended)
        movable.skip(Skip.LEARNING, ~snapshot.cards.is_review)
        for group in snapshot.groups:
            if not group.preset.is_on:
                movable.skip(Skip.PRESET_OFF, group.rows)
        for group in movable.groups(snapshot):
            movable.skip(Skip.NO_HISTORY, group.rows[group.histories.length == 0])
        return movable

    def groups(self, snapshot: CardSnapshot) -> list[PresetCards]:
        return [group for group in snapshot.groups if self.mask[group.rows].any()]

    def skip(self, reason: Skip, rows: Array) -> None:
        if count := int(self.mask[rows].sum()):
            self.skipped[reason] = self.skipped.get(reason, 0) + count
            self.mask[rows] = False


class PlanBuilder:
    """Collects a plan's moves. The caller rearranges `dates`, and then calls `build`."""

    def __init__(
        self,
        snapshot: CardSnapshot,
        movable: MovableCards,
        wanted: Sequence[WantedIntervals],
        cards_due: Array,
        breaks: Sequence[DaysOff] = (),
    ) -> None:
        """`cards_due` counts the whole collection's reviews on each day from today."""
        self._snapshot = snapshot
        self._movable = movable
        self._cards_due = cards_due
        # These are the places in the snapshot of the cards in `dates`.
        self.rows = np.flatnonzero(snapshot.cards.is_scheduled)
        reviews = select(_review_cards(snapshot, movable.mask, wanted), self.rows)
        other_cards = np.maximum(cards_due - daily_load(reviews.due, 1), 0)
        seconds_each = np.median(reviews.seconds) if self.rows.size else USUAL_SECONDS
        self.dates = DueDates(
            reviews,
            other_load=other_cards * seconds_each,
            usual_load=sum(part.recent_seconds_a_day for part in wanted),
            breaks=[pause._replace(cards=pause.cards[self.rows]) for pause in breaks],
        )

    def room(self, *, former_due: Array, morning_due: Array) -> Room:
        """Returns the room on each day. The snapshot must hold the whole collection.

        `former_due` has the due dates from before all of our operations, and `morning_due` has
        those from before today's. A backlog that we have only just eased still counts, so that a
        second run adds nothing.
        """
        snapshot = self._snapshot
        usual = usual_day(snapshot)
        room = Room(
            snapshot.decks,
            usual,
            deck=snapshot.deck_places[self.rows],
            seconds=self.dates.reviews.seconds,
            due=self.dates.due,
            former_due=former_due[self.rows] - snapshot.clock.today,
        )
        backlog = has_backlog(snapshot, usual, np.minimum(morning_due, snapshot.cards.due))
        room.hold_back(backlog, morning_due[self.rows] - snapshot.clock.today)
        return room

    def moves_of(self, places: Array) -> Moves:
        """Returns the old and new dates of the cards at these places in `dates`."""
        rows = self.rows[places]
        cards = select(self._snapshot.cards, rows)
        reviews = select(self.dates.reviews, places)
        due = self.dates.due[places]
        new_interval = clamp(due - reviews.last, 1, reviews.max_interval)
        return Moves(
            card_id=cards.id,
            old_due=cards.due,
            old_interval=cards.interval,
            new_due=due + self._snapshot.clock.today,
            new_interval=np.where(due == reviews.due, cards.interval, new_interval),
            reps=cards.reps,
            touched_ms=self._snapshot.touched_ms[rows],
        )

    def build(self, title: str) -> Plan:
        moves = self.moves_of(np.flatnonzero(self.dates.due != self.dates.reviews.due))
        is_chosen = self._snapshot.chosen[self.rows]
        return Plan(
            title=title,
            today=self._snapshot.clock.today,
            moves=moves,
            kept=int(self._movable.mask.sum()) - len(moves),
            skipped=dict(self._movable.skipped),
            due_before=self._cards_due[:FORECAST_DAYS],
            workload=Workload.of(
                before=self.dates.reviews.due[is_chosen],
                after=self.dates.due[is_chosen],
                seconds=self.dates.reviews.seconds[is_chosen],
            ),
        )


def _review_cards(
    snapshot: CardSnapshot, movable: Array, wanted: Sequence[WantedIntervals]
) -> ReviewCards:
    cards = snapshot.cards
    count = len(cards.id)
    reviews = ReviewCards(
        note=cards.note,
        due=cards.due - snapshot.clock.today,
        last=np.zeros(count, int),
        movable=movable,
        ideal=np.ones(count),
        shortest=np.ones(count, int),
        longest=np.ones(count, int),
        max_interval=np.zeros(count, int),
        seconds=np.full(count, USUAL_SECONDS),
        week=np.ones((count, 7), np.float32),
        seed=cards.id + cards.reps,
    )
    for group, interval, seconds, _recent, limit in wanted:
        maximum = group.preset.baseline.options.max_interval
        reviews.longest[group.rows] = maximum if limit is None else np.nan_to_num(limit, nan=1)
        waited = group.histories.last(group.histories.elapsed)
        reviews.shortest[group.rows] = shortest_fuzz(interval, last_interval=waited)
        reviews.last[group.rows] = group.last_day
        reviews.ideal[group.rows] = np.nan_to_num(interval, nan=1)
        reviews.seconds[group.rows] = np.nan_to_num(seconds, nan=USUAL_SECONDS)
        reviews.max_interval[group.rows] = maximum
        reviews.week[group.rows] = group.preset.week(snapshot.clock.date.weekday())
    return reviews
