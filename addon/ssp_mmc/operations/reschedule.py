"""Plans how to put cards on the policy's dates, or to ease a backlog. `apply.py` writes a plan."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from ..anki_io.queries import sort_field
from ..cards.intervals import CardIntervals, across_presets
from ..cards.preset import Preset
from ..cards.snapshot import CardSnapshot, PresetCards
from ..dates.backlog import Cost, take_break
from ..dates.due_dates import DueDates
from ..dates.follow_policy import follow_policy, follow_policy_within
from ..dates.plan import Plan, Skip
from ..dates.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..errors import UserError
from ..memory.arrays import Array
from ..progress import for_each
from ..settings import Break, Settings, require_storable
from ..storage.records import Record, applied_records, dates_before
from ..translation import _
from .collection import CollectionView
from .solve import intervals_of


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
    snapshot = view.all_cards
    if card_ids is not None:
        snapshot = snapshot.narrowed(np.isin(snapshot.cards.id, card_ids))
    cards = cards_to_move(view, snapshot, override_manual=override_manual)
    dates = cards.builder.dates
    dates.reviews.movable[_answered_under_this_policy(snapshot)[cards.builder.rows]] = False
    waiting = 0
    if wait_for_room:
        records = applied_records(view.col, view.folder)
        todays = [r for r in records if r.id // 1000 >= view.clock.morning]
        room = cards.builder.room(
            former_due=_dates_before(view, records), morning_due=_dates_before(view, todays)
        )
        waiting = follow_policy_within(dates, room)
    else:
        follow_policy(dates, spread_overdue=False)
    return with_card_texts(view, replace(cards.plan(_("Reschedule")), waiting=waiting))


def plan_backlog(
    view: CollectionView,
    card_ids: Array | None,
    *,
    title: str,
    tool: Callable[[DueDates, Cost], None],
) -> Plan:
    cards = cards_to_move(view, view.cards(card_ids))
    dates = cards.builder.dates
    rows = cards.builder.rows
    tool(dates, partial(across_presets, CardIntervals.cost_of_review_on, cards.intervals, rows))
    moved = np.flatnonzero(dates.due != dates.reviews.due)
    before, after = (
        across_presets(
            CardIntervals.recall_on, cards.intervals, rows, moved, np.maximum(due[moved], 0)
        )
        for due in (dates.reviews.due, dates.due)
    )
    change = float(np.mean(after - before)) if moved.size else None
    return with_card_texts(view, replace(cards.plan(title), recall_change=change))


def plan_break(view: CollectionView, search: str, *, first: date, last: date) -> Plan:
    """Returns a plan that moves cards out of a break, and stores the break in the settings.

    The break is stored so that later answers and reschedules avoid those days too.
    """
    require_storable(search)
    today = view.clock.date
    pause = Break(search, first.isoformat(), last.isoformat())
    card_ids = view.find(search)
    tool = partial(take_break, first=(first - today).days, last=(last - today).days)
    plan = plan_backlog(view, card_ids, title=_("Take a break"), tool=tool)
    concerned = {preset.id for preset in view.presets_with_cards(card_ids) if preset.is_on}

    def with_break(preset: Preset) -> Settings:
        if preset.id not in concerned:
            return preset.settings
        ahead = [old for old in preset.settings.breaks if old.days_from(today)[1] >= 0]
        return replace(preset.settings, breaks=tuple(dict.fromkeys([*ahead, pause])))

    return replace(plan, settings=view.presets.changes(with_break))


def with_card_texts(view: CollectionView, plan: Plan) -> Plan:
    biggest = plan.moves.biggest().card_id.tolist()
    return replace(plan, card_texts={card: sort_field(view.col, card) for card in biggest})


def cards_to_move(
    view: CollectionView,
    snapshot: CardSnapshot,
    *,
    override_manual: bool = False,
) -> CardsToMove:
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
