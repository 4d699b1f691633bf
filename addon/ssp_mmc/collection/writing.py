"""Writes a plan to the collection, as one undo step."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV

from ..errors import UserError
from ..memory.arrays import select
from ..planning.plan import Moves, Plan, Repair
from ..translation import _
from .folder import folder_of
from .presets import forget_exams
from .private import get_cards, update_cards
from .records import list_records, prune_records, write_record
from .tables import existing_ids

_CARDS_A_WRITE = 4000
_BACKUP_AGE_MS = 24 * 3600 * 1000

Progress = Callable[[int, int], None]  # raises to cancel


class Applied(NamedTuple):
    changes: OpChanges
    moved: int  # fewer than planned if cards changed after the preview
    repaired: int


def apply_plan(
    col: Collection, plan: Plan, *, automatic: bool = False, progress: Progress | None = None
) -> Applied:
    """All or nothing. The rollback record, and any backup, are on disk before a card is."""
    assert col.db
    if plan.today != col.sched.today:
        raise UserError(_("A new day has begun since the preview. Preview again."))
    folder = folder_of(col.path)
    results = [Applied(OpChanges(), 0, 0)]
    if plan.ends_exams:  # first, since saving a preset clears the undo history
        forget_exams(col, plan.ends_exams)
    if not plan.is_empty:
        if _is_backup_due(folder, automatic):
            _start_backup(col)
        is_recorded = len(plan.moves) > 0 and not plan.undoes
        record = write_record(folder, plan, col.crt, automatic=automatic) if is_recorded else None
        try:
            col.db.transact(lambda: results.append(_write_as_one_step(col, plan, progress)))
        except BaseException:
            if record:
                record.path.unlink()
            raise
        prune_records(folder)
    for undone in list_records(folder):
        if undone.name == plan.undoes:
            undone.mark_undone()
    return results[-1]


def _is_backup_due(folder: Path, automatic: bool) -> bool:
    records = list_records(folder)
    if automatic:
        return not records
    asked = [record.time_ms for record in records if not record.is_automatic]
    return time.time() * 1000 - max(asked, default=0) > _BACKUP_AGE_MS


def _start_backup(col: Collection) -> None:
    """Anki copies the collection at once, and compresses it while we write."""
    backups = Path(col.path).with_name("backups")
    backups.mkdir(exist_ok=True)
    col.create_backup(backup_folder=str(backups), force=True, wait_for_completion=False)


def _write_as_one_step(col: Collection, plan: Plan, progress: Progress | None) -> Applied:
    step = col.add_custom_undo_entry(f"SSP-MMC: {plan.title}")
    try:
        return _write(col, plan, step, progress)
    except BaseException:
        # The database rolls back by itself. This keeps Undo and Redo from offering half a plan.
        col.merge_undo_entries(step)
        col.undo()
        col.add_custom_undo_entry(_("Cancelled"))
        raise


def _write(col: Collection, plan: Plan, step: int, progress: Progress | None) -> Applied:
    repaired = _repaired_cards(col, plan.repairs)
    update_cards(col, repaired)
    changes = col.merge_undo_entries(step)
    moved = 0
    for start in range(0, len(plan.moves), _CARDS_A_WRITE):
        if progress:
            progress(start, len(plan.moves))
        cards = _moved_cards(col, select(plan.moves, slice(start, start + _CARDS_A_WRITE)))
        update_cards(col, cards)
        # Anki keeps only 30 undo steps, so they are merged as they come.
        changes = col.merge_undo_entries(step)
        moved = moved + len(cards)
    col.await_backup_completion()
    return Applied(changes, moved, len(repaired))


def _moved_cards(col: Collection, moves: Moves) -> list[Any]:
    """Without those that were answered, moved or deleted after the plan was made."""
    moves = select(moves, np.isin(moves.card_id, existing_ids(col, moves.card_id)))
    columns = (c.tolist() for c in (moves.reps, moves.old_due, moves.new_due, moves.new_interval))
    cards = []
    for card, reps, old_due, due, interval in zip(
        get_cards(col, moves.card_id.tolist()), *columns, strict=True
    ):
        field = "original_due" if card.original_deck_id else "due"
        if card.reps == reps and getattr(card, field) == old_due and card.ctype == CARD_TYPE_REV:
            setattr(card, field, due)
            card.interval = interval
            cards.append(card)
    return cards


def _repaired_cards(col: Collection, repairs: tuple[Repair, ...]) -> list[Any]:
    wanted = {repair.card_id: repair for repair in repairs}
    cards = get_cards(col, existing_ids(col, np.array(list(wanted), np.int64)).tolist())
    return [
        _repaired(col, card, wanted[card.id])
        for card in cards
        if card.reps == wanted[card.id].found_reps
    ]


def _repaired(col: Collection, card: Any, repair: Repair) -> Any:
    if card.original_deck_id:  # the lost answer would have sent it home
        card.deck_id = card.original_deck_id
        card.original_deck_id = 0
        card.original_due = 0
    card.ctype = repair.type
    card.queue = repair.queue
    card.due = repair.due
    card.interval = repair.interval
    card.ease_factor = repair.factor
    card.reps = repair.reps
    card.lapses = repair.lapses
    card.remaining_steps = repair.steps_left
    if hasattr(card, "last_review_time_secs"):  # not in Anki 25.07
        card.last_review_time_secs = repair.answered_at
    if col.get_config("fsrs", False) and (state := col.compute_memory_state(card.id)).stability:
        card.memory_state.stability = state.stability
        card.memory_state.difficulty = state.difficulty
    return card
