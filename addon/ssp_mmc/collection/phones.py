"""The custom scheduling script that carries the policy to AnkiDroid and AnkiMobile."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UserError
from ..memory.arrays import Array
from ..memory.model import MAX_STABILITY, State
from ..planning.tuning import Tuning
from ..translation import _
from .study import Study

MOST_BYTES = 24_000
_FIRST_CHARACTER = 40
_LEVELS = 86


def wanted_script(study: Study) -> str:
    """Empty if no preset asks for one."""
    presets = [p for p in study.presets if p.settings.enabled and p.settings.on_phones]
    if not presets:
        return ""
    table_of = {deck: place for place, preset in enumerate(presets) for deck in preset.deck_ids}
    decks = study.col.decks.all_names_and_ids(include_filtered=False)
    names = {deck.name: table_of.get(deck.id) for deck in decks}
    return _script(names, [study.tuning(preset) for preset in presets])


def _script(table_of_deck: dict[str, int | None], tunings: list[Tuning]) -> str:
    decks = [
        (name, table)
        for name, table in table_of_deck.items()
        if table != table_of_deck.get(name.rpartition("::")[0])
    ]
    policy = json.dumps(
        {"decks": decks, "tables": list(map(_table, tunings))}, separators=(",", ":")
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


def _table(tuning: Tuning) -> dict[str, Any]:
    """One character a cell, for the logarithm of interval / stability."""
    difficulties = tuning.matrix.difficulties
    stabilities = _even_stabilities(tuning.matrix.stabilities)
    days = tuning.matrix.interval(
        State(*np.meshgrid(difficulties, stabilities, indexing="ij")), tuning.chosen.price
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
        "retire": min(tuning.scheduler.retire_at, 1e9),
    }
    return {
        **{name: float(f"{value:.6g}") for name, value in numbers.items()},
        "rows": ratio.shape[0],
        "columns": ratio.shape[1],
        "most": tuning.problem.bounds.max_interval,
        "cells": levels.tobytes().decode(),
    }


def _even_stabilities(nodes: Array) -> Array:
    """The matrix's own nodes, continued in equal steps to the largest stability."""
    step = np.log(nodes[1] / nodes[0])
    return nodes[0] * np.exp(
        step * np.arange(np.ceil(np.log(MAX_STABILITY / nodes[0]) / step - 1e-6) + 1)
    )
