"""Writes a plan: its dates, its settings and its rollback record, all or nothing."""

from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV

from ..anki_io.session_decks import build_session_deck
from ..anki_io.tables import DUE, in_batches, read_card_columns
from ..anki_io.writes import Progress, move_cards, move_cards_without_undo
from ..anki_io.yielding import write
from ..dates.plan import Plan
from ..errors import UserError
from ..memory.arrays import select
from ..storage.applied import change_applied
from ..storage.backups import backing_up, is_backup_due
from ..storage.config_copy import copy_config, copy_from_before_sync
from ..storage.folder import cleaning_up_on_failure, folder_of
from ..storage.records import applied_records, prune_records, write_record
from ..storage.session_days import add_session_days
from ..translation import _
from .change_settings import change_settings
from .session_decks import close_sessions
from .sync import restore_settings


class Applied(NamedTuple):
    changes: OpChanges
    moved: int  # This is fewer than planned if cards changed after the preview.


def apply_plan(
    col: Collection,
    plan: Plan,
    *,
    automatic: bool = False,
    undoable: bool = True,
    progress: Progress | None = None,
) -> Applied:
    """Writes the plan as one undo step.

    The command line passes `undoable=False`, because it has no use for undo and is quicker without.
    """
    if plan.today != col.sched.today:
        raise UserError(
            _(
                "A new day has begun since the preview, so nothing was changed. Please look "
                "at the new preview."
            )
        )
    plan = _without_changed_cards(col, plan)
    if plan.is_empty:
        return Applied(OpChanges(), 0)
    if copy_from_before_sync(col):
        restore_settings(col)
    folder = folder_of(col.path)
    before = {record.id for record in applied_records(col, folder)}
    after = before - {plan.rolls_back}
    with ExitStack() as until_committed:
        finish_backup = None
        if len(plan.moves) and is_backup_due(col, automatic=automatic):
            finish_backup = until_committed.enter_context(backing_up(col))
        until_committed.enter_context(cleaning_up_on_failure(folder))
        if not plan.rolls_back:
            after.add(write_record(folder, plan, created=col.crt, automatic=automatic).id)

        def write_plan() -> None:
            change_applied(col, before=before, after=after)
            if plan.settings:
                change_settings(col, plan.settings, automatic=automatic)
            close_sessions(col, plan.ends_sessions)
            if undoable:
                move_cards(col, plan.moves, progress)
            else:
                move_cards_without_undo(col, plan.moves)
            if plan.session:
                build_session_deck(col, plan.session, has_stored_exam=False)
            if plan.session and not plan.exams:
                add_session_days(col, [plan.today])
            if finish_backup:
                finish_backup()

        changes = write(col, write_plan, title=plan.title, uses_sql=not undoable)
    copy_config(col)
    prune_records(folder)
    return Applied(changes, len(plan.moves))


def _without_changed_cards(col: Collection, plan: Plan) -> Plan:
    """Leaves out the cards that were answered, moved or deleted after the plan was made."""
    columns = {"reps": "reps", "due": DUE, "type": "type"}
    now = read_card_columns(col, columns, in_batches("id in {}", plan.moves.card_id))
    moves = select(plan.moves, np.isin(plan.moves.card_id, now["id"]))
    is_same = (now["reps"] == moves.reps) & (now["due"] == moves.old_due)
    return replace(plan, moves=select(moves, is_same & (now["type"] == CARD_TYPE_REV)))
