"""Plans how to put cards on the policy's dates. `apply.py` writes a plan."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..anki_io.queries import sort_field
from ..cards.intervals import CardIntervals
from ..cards.snapshot import CardSnapshot, PresetCards
from ..dates.follow_policy import follow_policy, follow_policy_within
from ..dates.plan import FORECAST_DAYS, Moves, Plan, Skip, Workload
from ..dates.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..errors import UserError
from ..memory.arrays import Array
from ..progress import for_each
from ..storage.records import Record, applied_records, dates_before
from ..translation import _
from .collection import CollectionView
from .solve import intervals_of
from .waiting import waiting_cards


class CardsToMove(NamedTuple):
    builder: PlanBuilder
    intervals: list[CardIntervals]  # There is one entry for each preset that has a card to move.
    faults: tuple[str, ...]

    def plan(self, title: str) -> Plan:
        return replace(self.builder.build(title), faults=self.faults)


def plan_reschedule(
    view: CollectionView,
    card_ids: Array | None = None,
    *,
    override_manual: bool = False,
    wait_for_room: bool = True,
) -> Plan:
    """Returns a plan that moves cards to the policy's dates, as far as each day has room.

    Without `wait_for_room`, every card moves at once, and an overdue card moves to today.
    """
    # The room on each day depends on the whole collection.
    snapshot = view.all_cards_choosing(card_ids)
    cards = cards_to_move(view, snapshot, override_manual=override_manual, keep_ankis_dates=True)
    dates = cards.builder.dates
    dates.reviews.movable[_answered_under_this_policy(snapshot)[cards.builder.rows]] = False
    waiting = Moves.none()
    if wait_for_room:
        records = applied_records(view.col, view.folder)
        todays = [r for r in records if r.id // 1000 >= view.clock.morning]
        room = cards.builder.room(
            former_due=_dates_before(view, records), morning_due=_dates_before(view, todays)
        )
        waiting = cards.builder.moves_of(follow_policy_within(dates, room))
    else:
        follow_policy(dates, spread_overdue=False)
    starts_waiting = len(waiting) > 0 and not np.isin(waiting.card_id, waiting_cards(view)).all()
    plan = replace(cards.plan(_("Reschedule")), waiting=waiting, starts_waiting=starts_waiting)
    return with_card_texts(view, plan)


def plan_waiting_cards(view: CollectionView) -> Plan | None:
    """Returns a plan that moves waiting cards into any new room, or None if none is waiting."""
    card_ids = waiting_cards(view)
    if not card_ids.size:
        return None
    plan = plan_reschedule(view, card_ids)
    title = _("Move cards that waited for room")
    return replace(plan, title=title, waiting=Moves.none(), starts_waiting=False)


def plan_without_moves(view: CollectionView, title: str) -> Plan:
    none = np.zeros(0, int)
    return Plan(
        title=title,
        today=view.clock.today,
        moves=Moves.none(),
        kept=0,
        skipped={},
        due_before=view.cards_due[:FORECAST_DAYS],
        workload=Workload.of(before=none, after=none, seconds=0),
    )


def with_card_texts(view: CollectionView, plan: Plan) -> Plan:
    biggest = plan.moves.biggest().card_id.tolist()
    return replace(plan, card_texts={card: sort_field(view.col, card) for card in biggest})


def cards_to_move(
    view: CollectionView,
    snapshot: CardSnapshot,
    *,
    override_manual: bool = False,
    keep_ankis_dates: bool = False,
) -> CardsToMove:
    """With `keep_ankis_dates`, no card moves whose intervals come from Anki's own scheduler."""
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
    for own in intervals:
        if keep_ankis_dates and own.policy.scheduler.is_ankis:
            movable.skip(Skip.KEEPS_ANKIS_INTERVALS, own.group.rows)
        if keep_ankis_dates:
            movable.skip(Skip.IN_TRIAL, own.group.rows[own.group.is_left_to_anki])
    if not override_manual:
        movable.skip(Skip.SET_BY_HAND, snapshot.log.is_set_by_hand)
    wanted = [
        WantedIntervals(
            own.group, own.interval, own.review_seconds, own.recent_seconds_a_day, own.limit
        )
        for own in intervals
    ]
    builder = PlanBuilder(snapshot, movable, wanted, view.cards_due, view.breaks(snapshot.cards.id))
    return CardsToMove(builder, intervals, tuple(faults))


def _answered_under_this_policy(snapshot: CardSnapshot) -> Array:
    """Returns a mask of the cards that were answered today, since the settings last changed.

    These cards keep the interval that the answer button showed.
    """
    is_fresh = np.zeros(len(snapshot.chosen), bool)
    for group in snapshot.groups:
        answered_ms = group.histories.last(group.histories.time_ms)
        is_since = (answered_ms > group.preset.saved_ms) & group.preset.was_on(answered_ms)
        is_as_answered = group.cards.due - snapshot.clock.today == group.cards.interval
        is_fresh[group.rows] = is_since & is_as_answered & (group.last_day == 0)
    return is_fresh


def _dates_before(view: CollectionView, records: Sequence[Record]) -> Array:
    """Returns each card's due date from before these records. Unreadable records are skipped."""
    cards = view.all_cards.cards
    for record in records:
        with suppress(UserError):
            cards = replace(cards, due=dates_before([record], cards, created=view.col.crt))
    return cards.due
