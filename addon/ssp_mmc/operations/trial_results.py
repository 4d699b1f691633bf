"""Measures the latest trial."""

from dataclasses import dataclass

import numpy as np

from ..anki_io.queries import our_last_intervals, read_intervals_before
from ..cards.preset import Preset, Presets
from ..results.effect import Shares, Verdict
from ..results.trial_halves import Half, PresetTrial, half_of
from ..results.trial_saving import measured_saving
from .collection import CollectionView
from .solve import intervals_of


@dataclass(frozen=True, kw_only=True)
class TrialResults:
    presets: list[Preset]
    days: int
    is_running: bool
    ours: Half
    ankis: Half
    saving: Shares | None  # This is None until enough notes have been studied.
    elsewhere_share: float  # This share of the answers was given without the add-on.
    # Those answers had the same steps in both halves, which hides this share of the saving.
    dilution: float

    @property
    def verdict(self) -> Verdict:
        if not self.saving or self.saving.low <= 0 <= self.saving.high:
            return Verdict.TOO_EARLY
        return Verdict.LESS_TIME if self.saving.share > 0 else Verdict.MORE_TIME


def presets_in_trial(presets: Presets) -> list[Preset]:
    """Returns the presets of the latest trial, whether it is running or over."""
    started = [(preset.trial_span_ms[0], preset) for preset in presets]
    latest_ms = max(time_ms for time_ms, _preset in started)
    return [preset for time_ms, preset in started if time_ms and time_ms == latest_ms]


def awaits_decision(presets: Presets) -> bool:
    """Returns whether a trial is over, and the user has not yet chosen how to go on."""
    own = presets_in_trial(presets)
    is_open = (
        preset.is_on and not trial.is_decided for preset in own if (trial := preset.settings.trial)
    )
    return any(is_open) and not any(preset.is_in_trial for preset in own)


def measure_trial(view: CollectionView) -> TrialResults | None:
    presets = presets_in_trial(view.presets)
    trial = presets[0].settings.trial if presets else None
    if not trial:
        return None
    before = read_intervals_before(view.col, trial.started_ms)
    groups = [view.all_cards.group_of(preset) for preset in presets]
    parts = [PresetTrial(intervals_of(view, group), before) for group in groups]
    days = max(part.days for part in parts)

    # Chance chose notes, so the cards of a note are summed.
    notes = np.concatenate([group.cards.note for group in groups])
    _ids, first, note = np.unique(notes, return_index=True, return_inverse=True)
    seconds = np.concatenate([part.seconds for part in parts])
    expected = np.hstack([part.expected_seconds for part in parts])
    saving = measured_saving(
        np.bincount(note, seconds),
        np.array([np.bincount(note, row) for row in expected]),
        ~np.concatenate([group.is_in_ankis_half for group in groups])[first],
        days=days,
    )

    elsewhere_share = _share_answered_elsewhere(view, parts)
    return TrialResults(
        presets=presets,
        days=days,
        is_running=any(preset.is_in_trial for preset in presets),
        ours=half_of(parts, is_ours=True),
        ankis=half_of(parts, is_ours=False),
        saving=saving,
        elsewhere_share=elsewhere_share,
        dilution=elsewhere_share * trial.steps_share,
    )


def _share_answered_elsewhere(view: CollectionView, parts: list[PresetTrial]) -> float:
    """Goes by the cards whose last answer was given during the trial, and led to a review."""
    found = []
    for part in parts:
        group = part.group
        started_ms, ended_ms = group.preset.trial_span_ms
        answered_ms = group.histories.last(group.histories.time_ms)
        is_known = group.cards.is_review & (answered_ms >= started_ms) & (answered_ms < ended_ms)
        ours = our_last_intervals(view.col, group.cards.id[is_known])
        found += (ours != group.logged_interval[is_known]).tolist()
    return float(np.mean(found)) if found else 0.0
