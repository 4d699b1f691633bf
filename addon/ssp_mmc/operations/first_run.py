"""Turns the tick boxes of the first-run dialog into changes of settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..calibration.calibrate import Policies
from ..calibration.forecast import Verdict
from ..cards.preset import Preset, Presets
from ..settings import Settings, SettingsChange
from .offers import PRESET_OFFER, STEPS_OFFER, having_seen


class Ticks(NamedTuple):
    """What the user has ticked for one preset."""

    preset: Preset  # Its settings hold what the user has said about Hard.
    is_on: bool
    fewer_steps: bool | None  # This is None if fewer steps were not offered.


def recommended_ticks(preset: Preset, policies: Policies) -> Ticks:
    forecast = policies.recommended.forecast
    # Someone who is behind gains from catch-up sessions, even where the intervals stay as they are.
    is_on = forecast.is_a_gain or forecast.is_behind
    # Anki cannot read Hard as a lapse, so someone who means it that way needs our intervals.
    is_on |= policies.recommended.verdict == Verdict.TRADES and preset.settings.hard_is_lapse
    return Ticks(preset, is_on, fewer_steps=True if policies.favours_fewer_steps else None)


def changes_to_switch_on(
    presets: Presets, ticks: Sequence[Ticks], *, keeps_up: bool = False
) -> dict[int, SettingsChange]:
    """Returns the changes by preset id, or none at all if nothing is to be switched on.

    A deck with its own desired retention has its own tick box, but shares the settings of its
    preset.
    """
    ticked = [own for own in ticks if own.is_on]
    ticked_ids = {own.preset.id for own in ticked}
    listed = {own.preset.key for own in ticks}
    is_on = {own.preset.key: True for own in ticked}
    # A deck that has no cards yet is not listed. It is switched on with its preset.
    is_on |= {p.key: True for p in presets if p.key not in listed and p.id in ticked_ids}

    def chosen(preset: Preset) -> Settings:
        settings = preset.settings
        if preset.id not in ticked_ids:
            was_listed = any(own.preset.id == preset.id for own in ticks)
            return having_seen(settings, PRESET_OFFER) if was_listed else settings
        answers = {own.fewer_steps for own in ticked if own.preset.id == preset.id} - {None}
        if answers:
            settings = having_seen(settings, STEPS_OFFER)
        former_steps = preset.own_steps if True in answers else None
        meanings = (own.preset.settings.hard_means for own in ticked if own.preset.id == preset.id)
        hard_means = next(filter(None, meanings), None)
        settings = replace(
            settings, former_steps=former_steps, keeps_up=keeps_up, hard_means=hard_means
        )
        return presets.switched(settings, preset.id, is_on)

    return presets.changes(chosen) if ticked else {}
