"""Checks that new settings work before they are saved."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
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
    view: CollectionView  # This shows the collection as it will be with the new settings.
    # The changes include the first forecast of each preset that they switch on.
    changes: dict[int, SettingsChange]


def check_settings(
    col: Collection, changes: Mapping[int, SettingsChange], store: PolicyStore | None = None
) -> Checked:
    """Solves and stores the policy of each changed preset, and raises if the settings do not work.

    `store` may already hold some of the policies. For a preset that is being switched on, this also
    notes the present date of each card.
    """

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
    """Returns one plan that both saves the settings and makes the first reschedule."""
    view, changes = check_settings(col, changes, store)
    # Presets that were on already keep their dates.
    was_on = [
        deck for own in view.presets.enabled if own.id not in changes for deck in own.deck_ids
    ]
    cards = view.all_cards.cards
    plan = plan_reschedule(view, cards.id[~np.isin(cards.deck, was_on)])
    return replace(plan, title=_("Switch on"), settings=changes)


def _with_forecast(view: CollectionView, preset_id: int, change: SettingsChange) -> SettingsChange:
    """Returns the change with the preset's first forecast added, if one is due.

    The forecast is made on switching on. Every change on that same day renews it, and no later
    change does.
    """
    before, after = change
    today = view.clock.date
    is_first_day = before.first_forecast and before.first_forecast.made_on == today.isoformat()
    presets = [preset for preset in view.presets.enabled if preset.id == preset_id]
    if not presets or (before.enabled and not is_first_day):
        return change
    forecast = Forecast.together([policy_of(view, preset).forecast for preset in presets])
    return SettingsChange(before, replace(after, first_forecast=forecast.as_first(today)))
