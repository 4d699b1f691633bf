"""Words the offers that the deck screen makes once."""

from collections.abc import Sequence

from ..calibration.calibrate import Policies
from ..cards.preset import Preset
from ..translation import _
from .deck_screen_view import Action, Button, DeckLine
from .forecast_view import steps_change, steps_gain


def steps_line(preset: Preset, policies: Policies, *, accept: Action, decline: Action) -> DeckLine:
    return DeckLine(
        _("{preset}: use fewer learning steps?").format(preset=preset.name),
        [steps_change(preset), steps_gain(policies)],
        [Button(_("Use fewer steps"), accept), Button(_("No thanks"), decline)],
    )


def new_presets_line(presets: Sequence[Preset], *, accept: Action, decline: Action) -> DeckLine:
    names = ", ".join(f"“{preset.name}”" for preset in presets)
    return DeckLine(
        _("Some of your decks do not use SSP-MMC yet"),
        [_("They have presets of their own: {presets}.").format(presets=names)],
        [Button(_("See the forecast…"), accept), Button(_("No thanks"), decline)],
    )
