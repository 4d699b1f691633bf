"""Sets Anki's limit on new cards when the user asks for that, and puts it back on stopping.

This module needs no numpy.
"""

from collections.abc import Mapping

from anki.collection import Collection

from ..anki_io.preset_edits import editing_presets
from ..settings import SettingsChange


def follow_new_limits(col: Collection, changes: Mapping[int, SettingsChange]) -> None:
    """Makes the presets follow these changes. Call this inside `yielding.write`."""
    limits = {}
    for config in col.decks.all_config():
        present = config["new"]["perDay"]
        if (change := changes.get(config["id"])) and _wanted(present, change) != present:
            limits[config["id"]] = _wanted(present, change)
    if limits:
        with editing_presets(col, limits) as configs:
            for preset_id, options in configs.items():
                options.new_per_day = limits[preset_id]


def _wanted(present: int, change: SettingsChange) -> int:
    """Returns the limit that the change asks for. A limit that the user has edited since stays."""
    old = change.before.new_limit
    new = change.after.new_limit
    is_ours = old is not None and present == old.ours
    if new and new != old and (is_ours or present == new.former):
        return new.ours
    return old.former if old and is_ours and not new else present
