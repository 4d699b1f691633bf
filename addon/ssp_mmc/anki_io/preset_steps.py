"""Reads and writes a preset's learning steps, and our note of what they were before.

The note is a key of the preset itself. So it stays with the shortened steps whichever version of
the preset wins a sync, and it is copied when the preset is cloned. This module needs no numpy.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from anki.collection import Collection
from anki.deck_config_pb2 import UpdateDeckConfigsRequest
from anki.decks import DEFAULT_DECK_ID, DeckConfigDict

from ..memory.step_options import StepOptions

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
    """Saves the steps and notes, which are given by preset id.

    This uses the same call as the deck options screen, because Anki can undo only that call.
    """
    screen = col.decks.get_deck_configs_for_update(DEFAULT_DECK_ID)
    configs = [entry.config for entry in screen.all_config if entry.config.id in steps]
    for config in configs:
        present, note = steps[config.id]
        config.config.learn_steps[:] = present.learning
        config.config.relearn_steps[:] = present.relearning
        config.config.other = _with_note(config.config.other, note, created=col.crt)
    # The request also sets every collection-wide option, so we pass on their present values.
    options = {
        field.name: value
        for field, value in screen.ListFields()
        if field.name in UpdateDeckConfigsRequest.DESCRIPTOR.fields_by_name
    }
    # With no target deck, no deck changes its preset or its limits.
    request = UpdateDeckConfigsRequest(target_deck_id=0, configs=configs, **options)
    col.decks.update_deck_configs(request)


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
