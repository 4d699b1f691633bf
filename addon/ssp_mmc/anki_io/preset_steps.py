"""Reads and writes a preset's learning steps, and our note of what they were before.

The note is a key of the preset itself. So it stays with the shortened steps whichever version of
the preset wins a sync, and it is copied when the preset is cloned. This module needs no numpy.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from anki.collection import Collection
from anki.decks import DeckConfigDict

from ..memory.step_options import StepOptions
from .preset_edits import editing_presets

_KEY = "formerSteps"
_VERSION = 1


class StepsNote(NamedTuple):
    former: StepOptions
    preset_id: int  # This is the preset whose steps we shortened. In a clone, it is the original.
    chosen_ms: int  # This is when the user chose fewer steps.


class PresetSteps(NamedTuple):
    present: StepOptions
    note: StepsNote | None


def read_steps(config: DeckConfigDict, *, created: int) -> PresetSteps:
    """Returns the preset's steps, with our note if it has one.

    `created` is the collection's creation time. A note that arrived in a shared deck holds a
    different time, and is ignored.
    """
    present = StepOptions(tuple(config["new"]["delays"]), tuple(config["lapse"]["delays"]))
    with suppress(KeyError, TypeError, ValueError):
        stored = config[_KEY]
        if (stored["version"], stored["created"]) == (_VERSION, created):
            former = StepOptions.from_json(stored["former"])
            return PresetSteps(present, StepsNote(former, stored["preset"], stored["chosen_ms"]))
    return PresetSteps(present, None)


def write_steps(col: Collection, steps: Mapping[int, PresetSteps]) -> None:
    """Saves the steps and notes, which are given by preset id."""
    with editing_presets(col, steps) as configs:
        for preset_id, config in configs.items():
            present, note = steps[preset_id]
            config.learn_steps[:] = present.learning
            config.relearn_steps[:] = present.relearning
            config.other = _with_note(config.other, note, created=col.crt)


def _with_note(other_keys: bytes, note: StepsNote | None, *, created: int) -> bytes:
    keys = json.loads(other_keys or "{}")
    keys.pop(_KEY, None)
    if note:
        keys[_KEY] = {
            "version": _VERSION,
            "created": created,
            "former": note.former,
            "preset": note.preset_id,
            "chosen_ms": note.chosen_ms,
        }
    return json.dumps(keys).encode() if keys else b""
