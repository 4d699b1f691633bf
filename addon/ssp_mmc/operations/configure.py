"""Saves settings, once they are known to work."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from anki.collection import Collection

from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..dates.plan import Plan
from ..progress import for_each
from ..settings import SettingsChange
from ..storage.phone_script import check_phones_possible
from ..storage.policies import PolicyStore
from ..translation import _
from .collection import CollectionView
from .first_dates import note_first_dates
from .reschedule import plan_reschedule
from .solve import policy_of


class Checked(NamedTuple):
    view: CollectionView  # the collection as it will be
    changes: dict[int, SettingsChange]  # with the forecast for each preset that is switched on


def check_settings(
    col: Collection, changes: Mapping[int, SettingsChange], store: PolicyStore | None = None
) -> Checked:
    """Solves and stores each policy, which may refuse the settings. `store` may have some."""

    def changed(preset: Preset) -> Preset:
        if preset.id not in changes:
            return preset
        settings = changes[preset.id].applied_to(preset.settings)
        steps = preset.steps
        if settings.former_steps != preset.settings.former_steps:
            steps = preset.own_steps.fewer() if settings.former_steps else preset.own_steps
        return replace(preset, settings=settings, steps=steps, fault=None)

    view = CollectionView(col, changed, store=store)
    presets = [preset for preset in view.presets.enabled if preset.id in changes]
    if any(preset.settings.on_phones for preset in presets):
        check_phones_possible(col)
    for_each(presets, partial(policy_of, view))
    view.store.save()
    note_first_dates(col, changes)
    return Checked(view, {key: _with_forecast(view, key, own) for key, own in changes.items()})


def plan_switching_on(
    col: Collection, changes: dict[int, SettingsChange], store: PolicyStore
) -> Plan:
    """The settings and the first reschedule, as one operation."""
    view, changes = check_settings(col, changes, store)
    return replace(plan_reschedule(view), title=_("Switch on"), settings=changes)


def _with_forecast(view: CollectionView, preset_id: int, change: SettingsChange) -> SettingsChange:
    """It is renewed by every change on the first day, and never after."""
    before, after = change
    today = view.clock.date
    is_first_day = before.first_forecast and before.first_forecast.made_on == today.isoformat()
    presets = [preset for preset in view.presets.enabled if preset.id == preset_id]
    if not presets or (before.enabled and not is_first_day):
        return change
    forecast = Forecast.together([policy_of(view, preset).forecast for preset in presets])
    return SettingsChange(before, replace(after, first_forecast=forecast.as_first(today)))
