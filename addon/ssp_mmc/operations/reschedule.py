"""Plans that put cards on the policy's dates, or ease a backlog. `apply.py` writes a plan."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..anki_io.tables import matches
from ..calibration.settings import Exam
from ..errors import UserError
from ..memory.arrays import Array
from ..progress import for_each
from ..scheduling.backlog import Cost
from ..scheduling.card_intervals import CardIntervals, cost_of_reviews
from ..scheduling.cards import CardSnapshot, PresetCards
from ..scheduling.due_dates import DueDates
from ..scheduling.plan import Plan, Skip
from ..scheduling.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..translation import _
from .collection import CollectionView
from .solve import intervals_of


class CardsToMove(NamedTuple):
    builder: PlanBuilder
    intervals: list[CardIntervals]  # one for each preset that has a card to move
    faults: tuple[str, ...]

    def plan(self, title: str) -> Plan:
        return replace(self.builder.build(title), faults=self.faults)


def plan_reschedule(
    view: CollectionView,
    card_ids: Array | None = None,
    *,
    override_manual: bool = False,
    catch_up: bool = True,
) -> Plan:
    cards = cards_to_move(view, view.cards(card_ids), override_manual=override_manual)
    cards.builder.dates.follow_policy(catch_up=catch_up)
    return cards.plan(_("Reschedule"))


def plan_backlog(
    view: CollectionView,
    card_ids: Array | None,
    *,
    title: str,
    tool: Callable[[DueDates, Cost], None],
) -> Plan:
    cards = cards_to_move(view, view.cards(card_ids))
    tool(cards.builder.dates, partial(cost_of_reviews, cards.intervals, cards.builder.rows))
    return cards.plan(title)


def cards_to_move(
    view: CollectionView,
    snapshot: CardSnapshot,
    *,
    override_manual: bool = False,
    left_to: Iterable[Exam] | None = None,
) -> CardsToMove:
    """Cards of the exams in `left_to`, or of any stored exam, stay while that exam is ahead."""
    movable = MovableCards.in_review(snapshot)
    intervals = []
    faults = []

    def look_up(group: PresetCards) -> None:
        try:
            intervals.append(intervals_of(view, group))
        except UserError as error:
            faults.append(str(error))
            movable.skip(Skip.NO_POLICY, group.rows)

    for_each(movable.groups(snapshot), look_up)
    if not override_manual:
        movable.skip(Skip.SET_BY_HAND, snapshot.is_set_by_hand)
    for exam in view.presets.exams if left_to is None else left_to:
        if exam.days_from(view.clock.date) >= 0:
            movable.skip(Skip.EXAM, matches(view.col, exam.search, snapshot.cards.id))
    wanted = [
        WantedIntervals(own.group, own.interval, own.review_seconds, own.recent_seconds_a_day)
        for own in intervals
    ]
    builder = PlanBuilder(snapshot, movable, wanted, view.cards_due)
    return CardsToMove(builder, intervals, tuple(faults))
