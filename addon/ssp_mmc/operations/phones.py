"""The custom scheduling script that carries the policy to AnkiDroid and AnkiMobile."""

import json
from collections.abc import Mapping
from pathlib import Path

from anki.collection import Collection

from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.phone_table import phone_table
from ..errors import UserError
from ..memory.revlog import DAY_SECONDS
from ..storage.phone_script import install_script, remove_script
from ..translation import _
from .collection import CollectionView

MOST_BYTES = 24_000
_WEEK_SECONDS = 7 * DAY_SECONDS
_WEEKS_VALID = 3  # counting the present one


def wanted_script(view: CollectionView, policies: Mapping[str, CalibratedPolicy]) -> str:
    """Empty if no preset that has a policy asks for one."""
    presets = [
        preset
        for preset in view.presets.enabled
        # The script reads the states of Anki's FSRS-6.
        if preset.settings.on_phones and preset.key in policies and not preset.has_unknown_model
    ]
    presets = [preset for preset in presets if not policies[preset.key].keeps_present]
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
        {"expires": expires, "decks": decks, "tables": list(map(phone_table, policies))},
        separators=(",", ":"),
    )
    # Clients paste the script into a page, where "</script>" in a deck's name would end it.
    policy = policy.replace("<", "\\u003c")
    source = Path(__file__).with_name("phone_script.js").read_text("utf-8")
    # The script travels with every sync, so it goes without its comments.
    code = (line.strip() for line in source.splitlines() if not line.strip().startswith("//"))
    body = "\n".join([f"const policy = {policy};", *filter(None, code)])
    if len(body) > MOST_BYTES:
        raise UserError(
            _("The phone script would be too large to sync well. Use it on fewer presets.")
        )
    return body
