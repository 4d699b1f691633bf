"""Reads format 1 of the settings, which release 1.0.0 kept under a key of each preset."""

from contextlib import suppress

from anki.collection import Collection
from anki.decks import DeckConfigDict

from ..json_object import Json
from .choices import ALL_OTHERS

PRESET_KEY = "sspMmc"
_DEFAULT_PRESET = 1  # An import never replaces this preset.


def presets_with_own_settings(col: Collection) -> list[DeckConfigDict]:
    """Returns the presets that hold settings, unless those came in somebody else's shared deck.

    An import creates its decks anew, and a deck's id is its time of creation. So the settings are
    the user's own if a deck that uses the preset is older than the settings.
    """

    def is_own(config: DeckConfigDict) -> bool:
        made_ms = (config["mod"] + 1) * 1000
        with suppress(TypeError, KeyError, ValueError):
            made_ms = int(config[PRESET_KEY]["enabled_at_ms"]) or made_ms
        decks = col.decks.decks_using_config(config)
        return config["id"] == _DEFAULT_PRESET or any(deck <= made_ms for deck in decks)

    return [config for config in col.decks.all_config() if PRESET_KEY in config and is_own(config)]


def entry_from_preset(config: DeckConfigDict) -> Json:
    """Returns the settings as an entry in the present format, or {} if they cannot be read."""
    saved_ms = config["mod"] * 1000
    with suppress(TypeError, KeyError, ValueError):
        chosen = dict(config[PRESET_KEY])
        if chosen.pop("version") == 1:
            for fitted in ("fitted_parameters", "fitted_answers"):  # The model is fitted again.
                chosen.pop(fitted, None)
            on_ms = int(chosen.pop("enabled_at_ms", 0))
            if chosen.get("enabled"):
                chosen["switched_ms"] = [on_ms]
            elif on_ms:
                chosen["switched_ms"] = [on_ms, max(saved_ms, on_ms)]
            return {"chosen": chosen, "changed_ms": {ALL_OTHERS: saved_ms}}
    return {}
