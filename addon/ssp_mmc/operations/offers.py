"""Finds what the user should be offered once, on the deck screen.

An offer is made until the user accepts or declines it. It is then listed in the preset's
`offers_seen`, so that it is not made again on any computer.
"""

from collections.abc import Container
from dataclasses import replace

from ..calibration.calibrate import Policies
from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.preset import Preset, Presets
from ..schedulers.limits import FEWER_STEPS
from ..settings import Settings, SettingsChange
from .collection import CollectionView
from .solve import stored_policies

# These names are stored in the settings.
STEPS_OFFER = "fewer_steps"
PRESET_OFFER = "switch_on"
COSTLY_CARDS_OFFER = "costly_cards"
RESULTS_LINE = "results_line"


def presets_to_offer_fewer_steps(view: CollectionView) -> list[tuple[Preset, Policies]]:
    """Returns the presets that are on with all their steps, although fewer would be better."""
    found = []
    for preset in view.presets.enabled:
        settings = preset.settings
        is_settled = STEPS_OFFER in settings.offers_seen or FEWER_STEPS in settings.fallbacks
        if not (preset.has_fewer_steps or is_settled):
            policies = stored_policies(view, preset)
            if (
                policies
                and policies.favours_fewer_steps
                and policies.recommended.forecast.is_a_gain
            ):
                found.append((preset, policies))
    return found


def presets_to_ask_about_hard(view: CollectionView) -> list[tuple[Preset, CalibratedPolicy]]:
    """Returns the presets that keep Anki's intervals until the user says what Hard means."""
    stored = ((preset, stored_policies(view, preset)) for preset in view.presets.enabled)
    return [
        (preset, policies.with_present_steps)
        for preset, policies in stored
        if policies
        and policies.with_present_steps.problem.waits_for_meaning_of_hard
        and not preset.settings.hard_means
    ]


def presets_to_offer(view: CollectionView) -> list[Preset]:
    """Returns the presets with cards that have appeared since the user switched the add-on on."""
    unasked = {
        preset.key
        for preset in view.presets
        if not (preset.settings.enabled or preset.switched_ms or preset.fault)
        and PRESET_OFFER not in preset.settings.offers_seen
    }
    if not (unasked and view.presets.enabled):
        return []
    return [preset for preset in view.presets_with_cards() if preset.key in unasked]


def having_seen(settings: Settings, offer: str) -> Settings:
    return replace(settings, offers_seen=tuple(sorted({*settings.offers_seen, offer})))


def is_hidden(presets: Presets, line: str) -> bool:
    """Returns whether the user has hidden a line that is about the whole collection."""
    return any(line in preset.settings.offers_seen for preset in presets)


def changes_to_hide(
    presets: Presets, line: str, *, hidden: bool = True
) -> dict[int, SettingsChange]:
    def changed(preset: Preset) -> Settings:
        if hidden and preset.is_on:
            return having_seen(preset.settings, line)
        others = (offer for offer in preset.settings.offers_seen if hidden or offer != line)
        return replace(preset.settings, offers_seen=tuple(others))

    return presets.changes(changed)


def changes_to_decline(
    presets: Presets, offer: str, preset_ids: Container[int]
) -> dict[int, SettingsChange]:
    changes = presets.changes(lambda preset: having_seen(preset.settings, offer))
    return {key: change for key, change in changes.items() if key in preset_ids}


def changes_to_accept_fewer_steps(
    presets: Presets, preset_ids: Container[int]
) -> dict[int, SettingsChange]:
    changes = presets.changes(
        lambda preset: replace(
            having_seen(preset.settings, STEPS_OFFER), former_steps=preset.own_steps
        )
    )
    return {key: change for key, change in changes.items() if key in preset_ids}


def changes_to_say_what_hard_means(
    presets: Presets, preset_id: int, meaning: str
) -> dict[int, SettingsChange]:
    changes = presets.changes(lambda preset: replace(preset.settings, hard_means=meaning))
    return {key: change for key, change in changes.items() if key == preset_id}
