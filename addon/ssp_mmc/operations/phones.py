"""The custom scheduling script that carries the policy to AnkiDroid and AnkiMobile."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..calibration.calibrated_policy import CalibratedPolicy
from ..errors import UserError
from ..json_object import Json
from ..memory.arrays import Array
from ..memory.model import MAX_STABILITY, State
from ..memory.revlog import DAY_SECONDS
from ..storage.phone_script import install_script, remove_script
from ..translation import _
from .collection import CollectionView

MOST_BYTES = 24_000
_WEEK_SECONDS = 7 * DAY_SECONDS
_WEEKS_VALID = 3  # counting the present one
_FIRST_CHARACTER = 40
_LEVELS = 86


def wanted_script(view: CollectionView, policies: Mapping[str, CalibratedPolicy]) -> str:
    """Empty if no preset that has a policy asks for one."""
    presets = [p for p in view.presets.enabled if p.settings.on_phones and p.key in policies]
    if not presets:
        return ""
    table_of = {deck: place for place, preset in enumerate(presets) for deck in preset.deck_ids}
    decks = view.col.decks.all_names_and_ids(include_filtered=False)
    names = {deck.name: table_of.get(deck.id) for deck in decks}
    # Disabling an add-on fires no hook, so the script ends by itself unless it is renewed.
    expires = (view.clock.cutoff // _WEEK_SECONDS + _WEEKS_VALID) * _WEEK_SECONDS
    return _script(names, [policies[preset.key] for preset in presets], expires)


def update_script(col: Collection, body: str) -> None:
    # Any write would take Redo away, and the step that was undone brought its own script back.
    if col.undo_status().redo:
        return
    if body:
        install_script(col, body)
    else:
        remove_script(col)


def _script(
    table_of_deck: dict[str, int | None], policies: list[CalibratedPolicy], expires: int
) -> str:
    decks = [
        (name, table)
        for name, table in table_of_deck.items()
        if table != table_of_deck.get(name.rpartition("::")[0])
    ]
    policy = json.dumps(
        {"expires": expires, "decks": decks, "tables": list(map(_table, policies))},
        separators=(",", ":"),
    )
    # Clients paste the script into a page, where "</script>" in a deck's name would end it.
    policy = policy.replace("<", "\\u003c")
    body = f"const policy = {policy};\n" + Path(__file__).with_name("phone_script.js").read_text(
        "utf-8"
    )
    if len(body) > MOST_BYTES:
        raise UserError(
            _("The phone script would be too large to sync well. Use it on fewer presets.")
        )
    return body


def _table(policy: CalibratedPolicy) -> Json:
    """One character a cell, for the logarithm of interval / stability."""
    difficulties = policy.matrix.difficulties
    stabilities = _even_stabilities(policy.matrix.stabilities)
    days = policy.matrix.interval(
        State(*np.meshgrid(difficulties, stabilities, indexing="ij")), policy.chosen.price
    )
    first = max(int((days < 1.001).all(axis=0).argmin()) - 1, 0)
    ratio = np.log(days / stabilities)[:, first:]
    unit = max(np.ptp(ratio), 1e-6) / _LEVELS
    levels = np.rint((ratio - ratio.min()) / unit).astype(np.uint8) + _FIRST_CHARACTER
    numbers = {
        "first": stabilities[first],
        "step": np.log(stabilities[1] / stabilities[0]),
        "low": ratio.min(),
        "unit": unit,
        "retire": min(policy.scheduler.retire_at, 1e9),
    }
    return {
        **{name: float(f"{value:.6g}") for name, value in numbers.items()},
        "rows": ratio.shape[0],
        "columns": ratio.shape[1],
        "most": policy.problem.bounds.max_interval,
        "cells": levels.tobytes().decode(),
    }


def _even_stabilities(nodes: Array) -> Array:
    """The matrix's own nodes, continued in equal steps to the largest stability."""
    step = np.log(nodes[1] / nodes[0])
    return nodes[0] * np.exp(
        step * np.arange(np.ceil(np.log(MAX_STABILITY / nodes[0]) / step - 1e-6) + 1)
    )
