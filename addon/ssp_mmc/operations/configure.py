"""Saves settings, once they are known to work."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from anki.collection import Collection, OpChanges

from ..anki_io.queries import database
from ..anki_io.writes import UndoStep
from ..calibration.settings import SettingsChange
from ..progress import for_each
from ..scheduling.plan import Plan
from ..scheduling.preset import Preset
from ..storage.phone_script import check_phones_possible
from ..storage.policies import PolicyStore
from ..translation import _
from .apply import change_settings
from .collection import CollectionView
from .reschedule import plan_reschedule
from .solve import policy_of


def check_settings(
    col: Collection, changes: Mapping[int, SettingsChange], store: PolicyStore | None = None
) -> CollectionView:
    """Solves and stores each policy, which may refuse the settings. `store` may have some.

    Returns the collection as it will be.
    """

    def changed(preset: Preset) -> Preset:
        if preset.id not in changes:
            return preset
        settings = changes[preset.id].applied_to(preset.settings)
        steps = (
            preset.own_steps.fewer()
            if settings.former_steps == preset.own_steps
            else preset.own_steps
        )
        return replace(preset, settings=settings, steps=steps, fault=None)

    view = CollectionView(col, changed, store=store)
    presets = [preset for preset in view.presets.enabled if preset.id in changes]
    if any(preset.settings.on_phones for preset in presets):
        check_phones_possible(col)
    for_each(presets, partial(policy_of, view))
    view.store.save()
    return view


def save_settings(col: Collection, changes: Mapping[int, SettingsChange]) -> OpChanges:
    """As one undo step."""
    step = UndoStep(col, f"SSP-MMC: {_('Settings')}")
    with step:
        database(col).transact(partial(change_settings, col, changes))
    return step.merge()


def plan_switching_on(
    col: Collection, changes: dict[int, SettingsChange], store: PolicyStore
) -> Plan:
    """The settings and the first reschedule, as one operation."""
    plan = plan_reschedule(check_settings(col, changes, store))
    return replace(plan, title=_("Switch on"), settings=changes)
