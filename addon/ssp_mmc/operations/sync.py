"""Runs Anki's sync so that nothing of ours can replace a change of the user's."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from anki.collection import Collection
from anki.sync import SyncOutput

from ..anki_io.sync_state import (
    answers_synced_since,
    drop_preset_key,
    hold_back,
    next_usn,
    read_versions,
    release_held_back,
    set_mods,
    unsent_log_rows,
)
from ..memory.arrays import Array, select
from ..storage.folder import folder_of
from ..storage.marks import Marks, read_marks, update_marks
from ..storage.records import copy_applied_to_marks, list_records
from ..storage.settings import (
    SETTINGS_KEY,
    is_in_use,
    move_out_of_presets,
    restore_newer_settings,
    stored_entries,
)
from ..storage.unsent_writes import UnsentWrites, load_unsent, save_unsent


def sync_yielding(col: Collection, exchange: Callable[[], SyncOutput]) -> SyncOutput:
    """`exchange` is Anki's own sync.

    Our rows sit out the first round, in which anything from another device replaces them, even
    a row that another computer's add-on wrote. What is left of them goes in a second round.
    """
    settings = stored_entries(col)
    hold_back(col, end_undo(col))
    _note_own_answers(col)
    try:
        output = exchange()
    finally:
        has_more = release_held_back(col)
    if output.required != output.NO_CHANGES:
        return output
    has_more |= restore_newer_settings(col, settings)
    has_more |= migrate_settings(col)
    if has_more:
        output.MergeFrom(exchange())
        restore_newer_settings(col, settings)
    return output


def end_undo(col: Collection) -> Array:
    """Makes our writes final and yielding. Returns the cards whose only unsent change is ours."""
    release_held_back(col)  # after a crash during a sync
    unsent = make_writes_yield(col)
    folder = folder_of(col.path)
    # The collection is safe by now, and a full disk must not keep it from syncing.
    with suppress(OSError):
        save_unsent(folder, unsent)
        if list_records(folder):
            copy_applied_to_marks(col, folder)
    return unsent.card_id


def make_writes_yield(col: Collection) -> UnsentWrites:
    """Returns those that are still the only unsent change of their card."""
    unsent = load_unsent(folder_of(col.path))
    rows = read_versions(col, np.unique(unsent.card_id))
    rows = select(rows, rows.is_unsent)
    standing = unsent.standing(rows)
    mods = standing.yielding_mod
    is_ahead = rows.mod != mods
    set_mods(col, card_ids=rows.id[is_ahead], mods=mods[is_ahead])
    return select(UnsentWrites.of(replace(rows, mod=mods), standing), ~standing.has_users_change)


def migrate_settings(col: Collection) -> bool:
    """Takes settings of format 1 out of the presets. Whether there were any."""
    configs = move_out_of_presets(col)
    for config in configs:
        drop_preset_key(col, config, SETTINGS_KEY)
    return bool(configs)


def cards_answered_elsewhere(col: Collection) -> Array:
    """Since `mark_caught_up`."""
    marks = read_marks(folder_of(col.path))
    own = set(marks.sent)
    answers = answers_synced_since(col, next_usn(col) if marks.usn is None else marks.usn)
    return np.unique(np.array([card for row, card in answers if row not in own], np.int64))


def mark_caught_up(col: Collection) -> None:
    update_marks(folder_of(col.path), lambda marks: replace(marks, usn=next_usn(col), sent=()))


def _note_own_answers(col: Collection) -> None:
    """They are stored, as a sync may be Anki's last act."""

    def noted(marks: Marks) -> Marks:
        usn = next_usn(col) if marks.usn is None else marks.usn
        return replace(marks, usn=usn, sent=tuple(sorted({*marks.sent, *unsent_log_rows(col)})))

    if is_in_use(col):
        with suppress(OSError):
            update_marks(folder_of(col.path), noted)
