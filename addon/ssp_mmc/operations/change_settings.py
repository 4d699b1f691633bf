"""Saves changed settings, and brings steps, exam decks and the phone script in line with them.

This module needs no numpy.
"""

from collections.abc import Mapping

from anki.collection import Collection, OpChanges

from ..anki_io.yielding import write
from ..settings import SettingsChange
from ..storage.config_copy import copy_config
from ..storage.folder import folder_of
from ..storage.marks import update_marks
from ..storage.phone_script import remove_script
from ..storage.settings import load_settings, store_changes
from ..translation import _
from .new_limits import follow_new_limits
from .session_decks import close_sessions
from .steps import follow_steps
from .sync import restore_settings


def save_settings(
    col: Collection, changes: Mapping[int, SettingsChange], *, automatic: bool = False
) -> OpChanges:
    """Saves the changes as one undo step."""
    restore_settings(col)
    saved = write(
        col, lambda: change_settings(col, changes, automatic=automatic), title=_("Settings")
    )
    copy_config(col)
    return saved


def changes_to_switch_off(
    col: Collection, preset_id: int | None = None
) -> dict[int, SettingsChange]:
    """Returns the changes that switch off one preset, or all presets if `preset_id` is None."""
    return {
        key: SettingsChange(stored.chosen, stored.chosen.switched_off())
        for key, stored in load_settings(col).items()
        if stored.chosen.enabled and preset_id in (None, key)
    }


def change_settings(
    col: Collection, changes: Mapping[int, SettingsChange], *, automatic: bool
) -> None:
    """Stores the changes and all that follows from them. Call this inside `yielding.write`.

    The phone script is removed here. The window makes a new one afterwards.
    """
    # Steps that release 2.0.0 shortened have no note yet. They must get one now, because switching
    # off erases the former steps in the settings.
    follow_steps(col)
    exams = _exam_keys(col)
    store_changes(col, changes, automatic=automatic)
    remove_script(col, undoable=True)
    close_sessions(col, exams - _exam_keys(col))
    ticked = {key for key, (old, new) in changes.items() if new.former_steps != old.former_steps}
    follow_steps(col, ticked=ticked)
    follow_new_limits(col, changes)
    if any(old.needs_phone_script != new.needs_phone_script for old, new in changes.values()):
        update_marks(folder_of(col.path), scripts_lost=0, has_mentioned_phone=False)


def _exam_keys(col: Collection) -> set[str]:
    return {exam.key for stored in load_settings(col).values() for exam in stored.chosen.exams}
