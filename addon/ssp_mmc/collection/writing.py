"""Writes a plan to the collection, as one undo step."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV
from anki.utils import ids2str

from ..errors import UserError
from ..memory.arrays import select
from ..planning.plan import Moves, Plan, Repair
from ..translation import _
from .folder import folder_of
from .presets import forget_exams
from .private import get_cards, update_cards
from .records import list_records, prune_records, write_record

_CARDS_A_WRITE = 2000
_BACKUP_AGE_MS = 24 * 3600 * 1000

Progress = Callable[[int, int], None]  # raises to cancel


class Applied(NamedTuple):
    changes: OpChanges
    moved: int  # fewer than planned if cards changed after the preview
    repaired: int


def apply_plan(
    col: Collection, plan: Plan, *, automatic: bool = False, progress: Progress | None = None
) -> Applied:
    """All or nothing, short of the process dying; the record, written first, covers that."""
    if plan.today != col.sched.today:
        raise UserError(_("A new day has begun since the preview. Preview again."))
    folder, record, applied = folder_of(col.path), None, Applied(OpChanges(), 0, 0)
    if plan.ends_exams:  # first, since saving a preset clears the undo history
        forget_exams(col, plan.ends_exams)
    if not plan.is_empty:
        if not automatic:
            _back_up_if_due(col, folder)
        if len(plan.moves) and not plan.undoes:
            record = write_record(folder, plan, col.crt, automatic=automatic)
        step = col.add_custom_undo_entry(f"SSP-MMC: {plan.title}")
        try:
            applied = _write(col, plan, step, progress)
        except BaseException:
            col.merge_undo_entries(step)
            col.undo()
            if record:
                record.path.unlink()
            raise
        prune_records(folder)
    for undone in list_records(folder):
        if undone.name == plan.undoes:
            undone.mark_undone()
    return applied


def _back_up_if_due(col: Collection, folder: Path) -> None:
    asked = [record.time_ms for record in list_records(folder) if not record.is_automatic]
    if time.time() * 1000 - max(asked, default=0) > _BACKUP_AGE_MS:
        backups = Path(col.path).with_name("backups")
        backups.mkdir(exist_ok=True)
        col.create_backup(backup_folder=str(backups), force=True, wait_for_completion=True)


def _write(col: Collection, plan: Plan, step: int, progress: Progress | None) -> Applied:
    repairs = {repair.card_id: repair for repair in plan.repairs}
    mended = [
        card for card in _existing(col, list(repairs)) if card.reps == repairs[card.id].found_reps
    ]
    update_cards(col, [_repaired(col, card, repairs[card.id]) for card in mended])
    changes, moved = col.merge_undo_entries(step), 0
    for start in range(0, len(plan.moves), _CARDS_A_WRITE):
        if progress:
            progress(start, len(plan.moves))
        cards = _moved(col, select(plan.moves, slice(start, start + _CARDS_A_WRITE)))
        update_cards(col, cards)
        # Anki keeps only 30 undo steps, so they are merged as they come.
        changes, moved = col.merge_undo_entries(step), moved + len(cards)
    return Applied(changes, moved, len(mended))


def _existing(col: Collection, card_ids: list[int]) -> list[Any]:
    assert col.db
    return get_cards(col, col.db.list(f"select id from cards where id in {ids2str(card_ids)}"))


def _moved(col: Collection, moves: Moves) -> list[Any]:
    columns = moves.reps, moves.old_due, moves.new_due, moves.new_interval
    planned = dict(
        zip(moves.card_id.tolist(), zip(*(c.tolist() for c in columns), strict=True), strict=True)
    )
    cards = []
    for card in _existing(col, list(planned)):
        reps, old_due, due, interval = planned[card.id]
        field = _due_field(card)
        if card.reps == reps and card.ctype == CARD_TYPE_REV and getattr(card, field) == old_due:
            setattr(card, field, due)
            card.interval = interval
            cards.append(card)
    return cards


def _repaired(col: Collection, card: Any, repair: Repair) -> Any:
    if card.original_deck_id:  # the lost answer would have sent it home
        card.deck_id, card.original_deck_id, card.original_due = card.original_deck_id, 0, 0
    card.ctype, card.queue, card.due, card.interval = (
        repair.type,
        repair.queue,
        repair.due,
        repair.interval,
    )
    card.ease_factor, card.reps, card.lapses = repair.factor, repair.reps, repair.lapses
    card.remaining_steps = repair.steps_left
    if hasattr(card, "last_review_time_secs"):  # not in Anki 25.07
        card.last_review_time_secs = repair.answered_at
    if col.get_config("fsrs", False) and (state := col.compute_memory_state(card.id)).stability:
        card.memory_state.stability, card.memory_state.difficulty = (
            state.stability,
            state.difficulty,
        )
    return card


def _due_field(card: Any) -> str:
    return "original_due" if card.original_deck_id else "due"
