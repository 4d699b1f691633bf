"""Builds the custom scheduling script that carries the policy to AnkiDroid and AnkiMobile."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.phone_table import phone_rules, phone_table
from ..cards.preset import Preset
from ..errors import UserError
from ..memory.revlog import DAY_SECONDS
from ..storage.phone_script import PhoneScript
from ..storage.settings_json import settings_to_json
from ..translation import _
from .collection import CollectionView

MOST_BYTES = 24_000
_WEEK_SECONDS = 7 * DAY_SECONDS
_WEEKS_VALID = 3  # This includes the present week.


def wanted_script(view: CollectionView, policies: Mapping[str, CalibratedPolicy]) -> PhoneScript:
    """Returns the script that should be installed. Its body is empty if no preset needs one.

    Only presets that have a policy in `policies` are covered.
    """
    # The script reads the memory states of Anki's FSRS-6, so it cannot serve an unknown model.
    # Those states are also wrong for a user who presses Hard when they forget. And a script
    # cannot see a card's note, so it could not tell the halves of a trial apart.
    asking = [
        preset
        for preset in view.presets.enabled
        if preset.settings.on_phones
        and not (preset.has_unknown_model or preset.settings.hard_is_lapse or preset.is_in_trial)
    ]
    solved = [preset for preset in asking if preset.key in policies]
    presets = [preset for preset in solved if not policies[preset.key].scheduler.is_ankis]
    # Disabling an add-on fires no hook, so the script expires unless we keep renewing it.
    expires = (view.clock.cutoff // _WEEK_SECONDS + _WEEKS_VALID) * _WEEK_SECONDS
    tables = [policies[preset.key] for preset in presets]
    body = _script(_table_of_deck(view, presets), tables, expires) if presets else ""
    return PhoneScript(body, inputs=_inputs(view, asking), expires=expires)


def _table_of_deck(view: CollectionView, presets: list[Preset]) -> dict[str, int | None]:
    table_of = {deck: place for place, preset in enumerate(presets) for deck in preset.deck_ids}
    decks = view.col.decks.all_names_and_ids(include_filtered=False)
    return {deck.name: table_of.get(deck.id) for deck in decks}


def _inputs(view: CollectionView, presets: list[Preset]) -> str:
    """Returns a digest of what the user has chosen, which is the same on every computer."""
    choices = [
        (
            settings_to_json(preset.settings.policy_inputs()),
            preset.steps,
            preset.baseline.retention,
            preset.baseline.options.max_interval,
            preset.baseline.fsrs and preset.baseline.fsrs.w,
        )
        for preset in presets
    ]
    text = json.dumps([choices, _table_of_deck(view, presets)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _script(
    table_of_deck: dict[str, int | None], policies: list[CalibratedPolicy], expires: int
) -> str:
    decks = [
        (name, table)
        for name, table in table_of_deck.items()
        if table != table_of_deck.get(name.rpartition("::")[0])
    ]
    tables = list(map(phone_table, policies))
    policy = json.dumps(
        {"expires": expires, "rules": phone_rules(), "decks": decks, "tables": tables},
        separators=(",", ":"),
    )
    # Clients paste the script into a page, where "</script>" in a deck's name would end it.
    policy = policy.replace("<", "\\u003c")
    source = Path(__file__).with_name("phone_script.js").read_text("utf-8")
    # The script is sent with every sync, so its comments are stripped.
    code = (line.strip() for line in source.splitlines() if not line.strip().startswith("//"))
    body = "\n".join([f"const policy = {policy};", *filter(None, code)])
    if len(body) > MOST_BYTES:
        raise UserError(
            _("The phone script would be too large to sync well. Use it on fewer presets.")
        )
    return body
