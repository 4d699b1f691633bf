"""Checks our predictions against the latest answers, and begins or ends fallbacks."""

from dataclasses import replace
from typing import NamedTuple

from ..anki_io.queries import cards_answered_since, count_rows_by_day
from ..cards.preset import Preset, Presets
from ..memory.revlog import DAY_SECONDS
from ..results.self_check import WINDOW_DAYS, Check, Predictions
from ..schedulers.limits import FEWER_STEPS
from ..settings import Settings, SettingsChange
from ..storage.journal import read_journal, update_journal
from .collection import CollectionView


class FallbackChange(NamedTuple):
    preset: Preset
    check: Check
    begins: bool  # Otherwise the fallback ends.


def count_predictions(view: CollectionView) -> dict[str, Predictions]:
    """Returns the journal's predictions with the latest answers counted, by `Preset.key`.

    Only the cards that were answered since the day of the last saved count are read, unless the
    policy or the log of an earlier day has changed.
    """
    clock = view.clock
    stored = read_journal(view.folder).predictions
    log_rows = count_rows_by_day(view.col, clock, range(clock.today - WINDOW_DAYS, clock.today))
    found = []
    for preset in view.presets.enabled:
        if policies := view.store.policies(preset, None):
            policy = policies.for_steps(fewer=preset.has_fewer_steps)
            own = stored.get(preset.key, Predictions())
            if not own.models:
                own.note_policy(policy, clock.today)
            on_day = clock.day_number(preset.switched_ms[-1])
            own.follow(preset.settings.fallbacks, switched_on_day=on_day, today=clock.today)
            own.drop_outdated(log_rows, policy)
            found.append((preset, policy, own))
    if not found:
        return {}

    days_back = clock.today - min(own.first_day_to_count(clock.today) for *_rest, own in found)
    since_ms = 1000 * (clock.morning - days_back * DAY_SECONDS)
    snapshot = view.cards(cards_answered_since(view.col, since_ms))
    for preset, policy, own in found:
        own.count(snapshot.group_of(preset), policy)
    return {preset.key: own for preset, _policy, own in found}


def check_predictions(view: CollectionView) -> list[FallbackChange]:
    """Saves the count, and returns the fallbacks that should begin or end."""
    counted = count_predictions(view)
    update_journal(view.folder, lambda journal: journal.predictions.update(counted))

    changes = []
    for preset in view.presets.enabled:
        own = counted.get(preset.key, Predictions())
        for check in own.checks():
            if own.clears(check):
                changes.append(FallbackChange(preset, check, begins=False))
            elif check.falls_short and check.kind not in preset.settings.fallbacks:
                changes.append(FallbackChange(preset, check, begins=True))
    return changes


def changes_to_follow_checks(
    presets: Presets, found: list[FallbackChange]
) -> dict[int, SettingsChange]:
    """Returns the changes that begin or end these fallbacks.

    Once that is stored, the preset's models are fitted again and a new vote chooses its policy.
    """

    def with_fallbacks(preset: Preset) -> Settings:
        own = [change for change in found if change.preset.id == preset.id]
        begun = {change.check.kind for change in own if change.begins}
        ended = {change.check.kind for change in own if not change.begins}
        kinds = (set(preset.settings.fallbacks) - ended) | begun
        return replace(preset.settings, fallbacks=tuple(sorted(kinds)))

    return presets.changes(with_fallbacks)


def changes_to_restore_steps(presets: Presets) -> dict[int, SettingsChange]:
    """Returns the changes that restore the steps of presets where fewer steps fell short."""

    def restored(preset: Preset) -> Settings:
        fell_short = FEWER_STEPS in preset.settings.fallbacks
        return replace(preset.settings, former_steps=None) if fell_short else preset.settings

    return presets.changes(restored)
