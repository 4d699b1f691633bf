"""Saves settings, once they are known to work."""

from collections.abc import Mapping
from dataclasses import replace

from anki.collection import Collection, OpChanges

from ..anki_io.writes import UndoStep
from ..calibration.settings import SettingsChange
from ..scheduling.preset import Preset
from ..storage.phone_script import check_phones_possible
from ..translation import _
from .apply import change_settings
from .collection import CollectionView
from .solve import policy_of


def check_settings(col: Collection, changes: Mapping[int, SettingsChange]) -> None:
    """Solves and stores each policy, which is the slow part and may refuse the settings."""

    def changed(preset: Preset) -> Preset:
        if preset.id not in changes:
            return preset
        return replace(preset, settings=changes[preset.id].applied_to(preset.settings), fault=None)

    view = CollectionView(col, changed)
    for preset in view.presets.enabled:
        if preset.id in changes:
            if preset.settings.on_phones:
                check_phones_possible(col)
            policy_of(view, preset)
    view.store.save()


def save_settings(col: Collection, changes: Mapping[int, SettingsChange]) -> OpChanges:
    """As one undo step."""
    step = UndoStep(col, f"SSP-MMC: {_('Settings')}")
    change_settings(col, changes)
    return step.merge()
