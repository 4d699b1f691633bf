"""Plans how to restore the dates and settings from before one of our operations."""

from dataclasses import replace

import numpy as np

from ..cards.snapshot import CardRows
from ..dates.plan import FORECAST_DAYS, Moves, Plan, Skip, Workload
from ..dates.plan_builder import USUAL_SECONDS
from ..errors import UserError
from ..memory.arrays import Array, select
from ..storage.records import Record, applied_records, dates_before, is_date_of
from ..translation import _
from .collection import CollectionView
from .reschedule import with_card_texts


def plan_last_rollback(view: CollectionView) -> Plan:
    """Plans the rollback of the newest operation that the user asked for and that still holds.

    An operation is passed over if most of its unanswered cards are no longer on the dates it gave.
    """
    unreadable = []
    for record in applied_records(view.col, view.folder):
        if not record.is_automatic:
            try:
                plan = plan_rollback(view, record)
            except UserError as error:
                unreadable.append(str(error))
                continue
            # A few cards may be on the recorded dates by chance, as after restoring a backup.
            if len(plan.moves) + plan.kept >= plan.skipped.get(Skip.MOVED_SINCE, 0):
                return replace(plan, faults=tuple(unreadable))
    raise UserError(" ".join(unreadable) or _("There is no reschedule to roll back."))


def plan_rollback(view: CollectionView, record: Record) -> Plan:
    """Plans the rollback of one record.

    A card goes back if it is still on the date that the record gave it, or if only our own later
    operations have moved it since.
    """
    applied = applied_records(view.col, view.folder)
    recorded = record.moves(view.col.crt)
    if record not in applied:
        raise UserError(_("That was undone already, so there is nothing to roll back."))
    snapshot = view.cards(recorded.card_id)
    exists = np.isin(recorded.card_id, snapshot.cards.id)
    then = select(recorded, exists)
    rows = snapshot.cards.id.searchsorted(then.card_id)
    now = select(snapshot.cards, rows)
    is_untouched = now.is_review & (now.reps == then.reps)
    is_untouched &= snapshot.touched_ms[rows] == then.touched_ms
    later = applied[: applied.index(record)]
    goes_back = is_untouched & _still_ours(record, then, now, later, created=view.col.crt)
    differs = (now.due != then.old_due) | (now.interval != then.old_interval)
    moves = replace(
        then,
        old_due=now.due,
        old_interval=now.interval,
        new_due=then.old_due,
        new_interval=then.old_interval,
    )
    skipped = {
        Skip.DELETED: ~exists,
        Skip.ANSWERED_SINCE: ~is_untouched,
        Skip.MOVED_SINCE: is_untouched & ~goes_back,
    }
    changes = record.settings_changes(view.presets)
    plan = Plan(
        title=_("Undo"),
        today=view.clock.today,
        moves=select(moves, goes_back & differs),
        kept=int((goes_back & ~differs).sum()),
        skipped={reason: int(cards.sum()) for reason, cards in skipped.items() if cards.any()},
        due_before=view.cards_due[:FORECAST_DAYS],
        workload=Workload.of(
            before=now.due[now.is_scheduled] - view.clock.today,
            after=np.where(goes_back, then.old_due, now.due)[now.is_scheduled] - view.clock.today,
            seconds=USUAL_SECONDS,
        ),
        settings={preset_id: change.reversed() for preset_id, change in changes.items()},
        ends_sessions=record.sessions(),
        rolls_back=record.id,
    )
    return with_card_texts(view, plan)


def _still_ours(
    record: Record, then: Moves, now: CardRows, later: list[Record], *, created: int
) -> Array:
    try:
        due = dates_before(later, now, created=created)
    except UserError:
        # A later record is damaged, so any date may be one that it gave.
        return np.ones(len(now.id), bool)
    return is_date_of(record, then, due=due, reps=now.reps)
