"""Shortens presets' steps when the user asks for that, and puts them back.

This module needs no numpy.
"""

from collections.abc import Container, Mapping
from functools import partial

from anki.collection import Collection

from ..anki_io.preset_steps import PresetSteps, StepsNote, read_steps, write_steps
from ..anki_io.yielding import write
from ..storage.settings import StoredSettings, load_settings
from ..translation import _


def follow_steps(col: Collection, *, ticked: Container[int] = ()) -> None:
    """Brings every preset's steps in line with the stored settings.

    `ticked` holds the presets whose choice of fewer steps the user has just changed. Steps are
    shortened only in those presets. They are put back on any call if the settings say so, because a
    sync can bring the shortened steps back in a preset that was edited on another device.
    """
    stored = load_settings(col)
    created = col.crt
    edits = {}
    for config in col.decks.all_config():
        preset_id = config["id"]
        steps = read_steps(config, created=created)
        wanted = _wanted_steps(steps, preset_id, stored, is_ticked=preset_id in ticked)
        if wanted != steps:
            edits[preset_id] = wanted
    if edits:
        write(col, partial(write_steps, col, edits), title=_("Learning steps"))


def _wanted_steps(
    steps: PresetSteps, preset_id: int, stored: Mapping[int, StoredSettings], *, is_ticked: bool
) -> PresetSteps:
    present, note = steps
    own = stored.get(preset_id, StoredSettings())
    former = own.chosen.former_steps
    # If two computers shorten the steps between syncs, Anki swaps their versions of the preset. The
    # computer that gets the older note renews it, so that both end with the same one.
    is_outdated = note and note.preset_id == preset_id and note.chosen_ms < own.steps_chosen_ms
    if former and (is_ticked or not note or is_outdated):
        shortened = present.shortened(former) if is_ticked else present
        # Release 2.0.0 shortened steps without leaving a note, so those get one here too.
        if shortened.restored(former) != shortened:
            return PresetSteps(shortened, StepsNote(former, preset_id, own.steps_chosen_ms))
    if note:
        # A clone follows its original, until the user makes a choice for the clone itself.
        original = stored.get(note.preset_id, StoredSettings())
        later = [one for one in (own, original) if one.steps_chosen_ms > note.chosen_ms]
        if later and not later[0].chosen.former_steps:
            return PresetSteps(present.restored(note.former), None)
    return steps
