"""Writes a plan: its dates, its settings and its rollback record, all or nothing."""

from collections.abc import Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV
from anki.decks import DeckConfigId

from ..anki_io.presets import read_steps, write_steps
from ..anki_io.queries import cards_in_steps, database
from ..anki_io.session_decks import build_session_deck, cards_in, session_deck, session_decks
from ..anki_io.sync_state import RowVersions, read_mods, read_versions
from ..anki_io.writes import Progress, UndoStep, move_cards, move_cards_without_undo
from ..calibration.settings import SettingsChange
from ..errors import UserError
from ..memory.arrays import Array, joined, select
from ..scheduling.exam_session import ExamSession
from ..scheduling.plan import Moves, Plan
from ..storage.backups import backing_up, is_backup_due
from ..storage.folder import cleaning_up_on_failure, folder_of
from ..storage.marks import read_marks
from ..storage.phone_script import remove_script
from ..storage.records import (
    applied_records,
    copy_applied_to_marks,
    prune_records,
    set_applied,
    write_record,
)
from ..storage.settings import StoredSettings, load_settings, store_changes
from ..storage.unsent_writes import Standing, UnsentWrites, load_unsent, save_unsent
from ..translation import _
from .sync import make_writes_yield


class Applied(NamedTuple):
    changes: OpChanges
    moved: int  # fewer than planned if cards changed after the preview


def apply_plan(
    col: Collection,
    plan: Plan,
    *,
    automatic: bool = False,
    undoable: bool = True,
    progress: Progress | None = None,
) -> Applied:
    """One undo step. An undoable write yields in a sync only once `end_undo` has run."""
    if plan.today != col.sched.today:
        raise UserError(_("A new day has begun since the preview. Preview again."))
    plan, rows = _without_changed_cards(col, plan)
    if plan.is_empty:
        return Applied(OpChanges(), 0)
    folder = folder_of(col.path)
    applied = {record.id for record in applied_records(col, folder)} - {plan.rolls_back}
    with ExitStack() as until_committed:
        finish_backup = None
        if len(plan.moves) and is_backup_due(col, automatic=automatic):
            finish_backup = until_committed.enter_context(backing_up(col))
        until_committed.enter_context(cleaning_up_on_failure(folder))
        if read_marks(folder).applied is None:
            copy_applied_to_marks(col, folder)  # what an undo of this step falls back on
        if not plan.rolls_back:
            applied.add(write_record(folder, plan, created=col.crt, automatic=automatic).id)

        step = UndoStep(col, f"SSP-MMC: {plan.title}") if undoable else None

        def write() -> None:
            set_applied(col, applied)
            if plan.settings:
                change_settings(col, plan.settings)
            _end_sessions(col, plan.ends_sessions)
            _move(col, plan.moves, rows, step, progress)
            if plan.session:
                build_session(col, plan.session)
            if not step and (plan.settings or plan.session or plan.ends_sessions):
                make_writes_yield(col)
            if finish_backup:
                finish_backup()

        with step or nullcontext():
            database(col).transact(write)
    prune_records(folder)
    if not undoable:
        copy_applied_to_marks(col, folder)
    return Applied(step.merge() if step else OpChanges(), len(plan.moves))


def change_settings(col: Collection, changes: Mapping[int, SettingsChange]) -> None:
    """Steps and exam sessions follow in the same undo step. The phone script is made again."""
    before = load_settings(col)
    store_changes(col, changes)
    remove_script(col, undoable=True)
    after = load_settings(col)
    had, has = (
        {exam.key for own in stored.values() for exam in own.chosen.exams}
        for stored in (before, after)
    )
    _end_sessions(col, had - has)
    _follow_steps(col, before, after)


def build_session(col: Collection, session: ExamSession) -> None:
    left_over = cards_in(col, filter(None, [session_deck(col, session.exam)]))
    with noting_writes(col, reduce(np.union1d, (left_over, session.reviews, session.new_cards))):
        build_session_deck(col, session)


@contextmanager
def noting_writes(col: Collection, card_ids: Array) -> Iterator[None]:
    """For calls in which Anki writes some of these cards on our behalf."""
    rows = read_versions(col, card_ids)
    standing = load_unsent(folder_of(col.path)).standing(rows)
    yield
    _note_writes(col, read_versions(col, rows.id), standing)


def _end_sessions(col: Collection, exams: Container[str]) -> None:
    """Removing a filtered deck sends its cards home."""
    if decks := [deck for deck in session_decks(col) if deck.exam in exams]:
        with noting_writes(col, cards_in(col, decks)):
            col.decks.remove([deck.id for deck in decks])


def _follow_steps(
    col: Collection, before: Mapping[int, StoredSettings], after: Mapping[int, StoredSettings]
) -> None:
    steps = {}
    for preset_id, stored in after.items():
        had = before.get(preset_id, StoredSettings()).chosen.former_steps
        has = stored.chosen.former_steps
        if had != has and (config := col.decks.get_config(DeckConfigId(preset_id))):
            present = read_steps(config)
            if has == present:
                steps[preset_id] = present.fewer()
            elif had and had.fewer() == present:  # unless the user has edited them since
                steps[preset_id] = had
    if steps:
        with noting_writes(col, cards_in_steps(col)):  # Anki adjusts them
            write_steps(col, steps)


def _without_changed_cards(col: Collection, plan: Plan) -> tuple[Plan, RowVersions]:
    """Leaves those that were answered, moved or deleted after the plan was made."""
    rows = read_versions(col, plan.moves.card_id)
    moves = select(plan.moves, np.isin(plan.moves.card_id, rows.id))
    is_same = (rows.reps == moves.reps) & (rows.due == moves.old_due) & (rows.type == CARD_TYPE_REV)
    return replace(plan, moves=select(moves, is_same)), select(rows, is_same)


def _move(
    col: Collection,
    moves: Moves,
    rows: RowVersions,
    step: UndoStep | None,
    progress: Progress | None,
) -> None:
    standing = load_unsent(folder_of(col.path)).standing(rows)
    if step:
        move_cards(col, moves, step, progress)
        mods = read_mods(col, rows.id)
    else:
        mods = standing.yielding_mod
        move_cards_without_undo(col, moves, mods)
    _note_writes(
        col, replace(rows, due=moves.new_due, interval=moves.new_interval, mod=mods), standing
    )


def _note_writes(col: Collection, written: RowVersions, standing: Standing) -> None:
    """Before the transaction ends, so that a crash cannot lose track of them."""
    folder = folder_of(col.path)
    save_unsent(folder, joined([load_unsent(folder), UnsentWrites.of(written, standing)]))
