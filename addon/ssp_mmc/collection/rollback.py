"""The plan that restores the dates of a rollback record."""

import numpy as np

from ..errors import UserError
from ..memory.arrays import select
from ..planning.plan import FORECAST_DAYS, Moves, Plan, Skip
from ..translation import _
from .draft import cards_a_day
from .records import Record, list_records
from .study import Study


def last_record(study: Study) -> Record:
    for record in list_records(study.folder):
        if not record.is_automatic and not record.is_undone:
            return record
    raise UserError(_("There is no reschedule to roll back."))


def plan_rollback(study: Study, record: Record) -> Plan:
    """A card goes back unless the user has answered it, reset it or given it a date since."""
    recorded = record.moves(study.col.crt)
    snapshot = study.snapshot(recorded.card_id)
    exists = np.isin(recorded.card_id, snapshot.cards.id)
    then = select(recorded, exists)
    rows = snapshot.cards.id.searchsorted(then.card_id)
    now = select(snapshot.cards, rows)
    untouched = (
        now.is_review & (now.reps == then.reps) & (snapshot.touched_ms[rows] == then.touched_ms)
    )
    differs = (now.due != then.old_due) | (now.interval != then.old_interval)
    moves = Moves(
        now.id, now.due, now.interval, then.old_due, then.old_interval, now.reps, then.touched_ms
    )
    skipped = {Skip.DELETED: int((~exists).sum()), Skip.ANSWERED_SINCE: int((~untouched).sum())}
    return Plan(
        _("Roll back"),
        study.clock.today,
        select(moves, untouched & differs),
        kept=int((untouched & ~differs).sum()),
        skipped={reason: count for reason, count in skipped.items() if count},
        due_before=cards_a_day(study)[:FORECAST_DAYS],
        ends_exams=record.exams(),
        undoes=record.name,
    )
