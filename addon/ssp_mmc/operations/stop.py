"""Hands presets back to Anki's own scheduler. It needs no policy, so it always works."""

from dataclasses import replace

import numpy as np

from ..anki_io.queries import read_stored_states
from ..calibration.settings import SettingsChange
from ..memory.arrays import Array
from ..memory.models.fsrs6 import Fsrs6
from ..scheduling.cards import PresetCards
from ..scheduling.follow_policy import follow_policy
from ..scheduling.plan import Plan, Skip
from ..scheduling.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..storage.settings import load_settings
from ..translation import _
from .collection import CollectionView


def plan_stop(view: CollectionView, preset_id: int | None = None) -> Plan:
    """For one preset or for all: the dates that Anki would have given at each last answer."""
    changes = {
        key: SettingsChange(stored.chosen, stored.chosen.switched_off())
        for key, stored in load_settings(view.col).items()
        if stored.chosen.enabled and preset_id in (None, key)
    }
    snapshot = view.all_cards
    is_stopping = np.array([preset.id in changes for preset in view.presets])
    snapshot = snapshot.narrowed(is_stopping[view.presets.numbers(snapshot.cards.deck)])
    movable = MovableCards.in_review(snapshot)
    wanted = [
        WantedIntervals(group, _anki_intervals(view, group)) for group in movable.groups(snapshot)
    ]
    movable.skip(Skip.SET_BY_HAND, snapshot.log.is_set_by_hand)
    builder = PlanBuilder(snapshot, movable, wanted, view.cards_due)
    follow_policy(builder.dates)
    return replace(builder.build(_("Stop using SSP-MMC")), settings=changes)


def _anki_intervals(view: CollectionView, group: PresetCards) -> Array:
    if group.preset.has_unknown_model:
        # Whatever the model, a stability is the time until recall falls to 90%.
        return group.anki_interval(Fsrs6(), read_stored_states(view.col, group.cards.id))
    return group.anki_interval(group.preset.baseline.fsrs)
