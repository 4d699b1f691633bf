"""Hands presets back to Anki's own scheduler. It needs no policy, so it always works."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..anki_io.presets import anki_fsrs
from ..calibration.settings import SettingsChange
from ..errors import UserError
from ..memory.arrays import Array, clamp
from ..scheduling.cards import PresetCards
from ..scheduling.plan import Plan, Skip
from ..scheduling.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..storage.settings import load_settings
from ..translation import _
from .collection import CollectionView


def plan_stop(view: CollectionView, preset_id: int | None = None) -> Plan:
    """For one preset or for all: the dates that Anki would have given at each last answer."""
    changes = {
        key: SettingsChange(stored.chosen, replace(stored.chosen, enabled=False, exams=()))
        for key, stored in load_settings(view.col).items()
        if stored.chosen.enabled and preset_id in (None, key)
    }
    snapshot = view.all_cards
    is_stopping = np.array([preset.id in changes for preset in view.presets])
    snapshot = snapshot.narrowed(is_stopping[view.presets.numbers(snapshot.cards.deck)])
    movable = MovableCards.in_review(snapshot)
    wanted = [WantedIntervals(group, _anki_intervals(group)) for group in movable.groups(snapshot)]
    movable.skip(Skip.SET_BY_HAND, snapshot.is_set_by_hand)
    builder = PlanBuilder(snapshot, movable, wanted, view.cards_due)
    builder.dates.follow_policy()
    return replace(builder.build(_("Stop using SSP-MMC")), settings=changes)


def _anki_intervals(group: PresetCards) -> Array:
    baseline = group.preset.baseline
    days = group.sm2_interval
    if baseline.is_fsrs:
        # With parameters that cannot be read, SM-2's interval is the best guess left.
        with suppress(UserError):
            model = anki_fsrs(group.preset.anki_parameters)
            days = group.anki_interval(model.days_until(group.state(model), baseline.retention))
    return clamp(np.rint(days), 1, baseline.options.max_interval)
