"""Sums up the results since switching on, and adds fallbacks where recall is below the forecast."""

from dataclasses import replace
from datetime import date, timedelta

from anki.collection import Collection
from anki.decks import DeckId

from ..anki_io.queries import deleted_cards, newest_log_time_ms
from ..anki_io.tables import read_clock, read_revlog
from ..calibration.forecast import Forecast
from ..cards.preset import Preset, Presets
from ..cards.snapshot import PresetCards
from ..errors import UserError
from ..memory.model import MemoryModel
from ..results.self_check import Check, check_recall
from ..results.summary import (
    Expected,
    PresetResults,
    ResultsSummary,
    StudyResults,
    estimate_knowledge,
    study_results,
)
from ..schedulers.limits import FEWER_STEPS
from ..settings import Settings, SettingsChange
from ..storage.records import applied_records
from ..translation import _
from .collection import CollectionView
from .solve import models_of, stored_policies

_DEFAULT_DAYS = 30
LONGEST_DAYS = 7300


def has_results(col: Collection, presets: Presets) -> bool:
    """Returns whether a preset was switched on before today, and the log has grown since then."""
    morning_ms = 1000 * read_clock(col).morning
    first_ms = min((preset.switched_ms[-1] for preset in presets.enabled), default=morning_ms)
    return first_ms < min(morning_ms, newest_log_time_ms(col))


def summarize_results(view: CollectionView, first_day: date | None = None) -> ResultsSummary:
    """Returns the results of the presets that are switched on.

    If `first_day` is given, or if no preset is on, the results cover the whole collection.
    """
    snapshot = view.all_cards
    used = [group for group in snapshot.groups if len(group.log.card)]
    switched_on = [group for group in used if group.preset.is_on]
    presets = [_preset_results(view, group) for group in switched_on]
    groups = used if first_day else switched_on or used
    logs = [group.log for group in groups]
    if len(groups) == len(used):
        logs.append(read_revlog(view.col, deleted_cards(view.col)))
    own_days = {own.results.first_day for own in presets}
    first_day = first_day or min(own_days, default=None) or _first_day_by_command(view)
    if not 0 <= (view.clock.date - first_day).days <= LONGEST_DAYS:
        raise UserError(_("The first day must lie within the last twenty years."))
    overall = study_results(logs, view.clock, first_day)
    if own_days == {first_day} and len(groups) == len(switched_on):
        overall = _with_forecast(overall, [group.preset for group in groups])
    models = [(group, _model_of(view, group.preset)) for group in groups]
    return ResultsSummary(overall, estimate_knowledge(models, overall), presets)


def new_shortfalls(view: CollectionView) -> list[tuple[Preset, Check]]:
    groups = [group for group in view.all_cards.groups if group.preset.is_on]
    return [
        (group.preset, check)
        for group in groups
        for check in _checks(view, group)
        if check.falls_short and check.kind not in group.preset.settings.fallbacks
    ]


def changes_to_fall_back(
    presets: Presets, found: list[tuple[Preset, Check]]
) -> dict[int, SettingsChange]:
    """Returns the changes that add a fallback for each shortfall that was found.

    Once a new fallback is stored, the preset's models are fitted again and its policy is chosen by
    a new vote.
    """

    def with_fallbacks(preset: Preset) -> Settings:
        added = {check.kind for own, check in found if own.id == preset.id}
        return replace(
            preset.settings, fallbacks=tuple(sorted({*preset.settings.fallbacks, *added}))
        )

    return presets.changes(with_fallbacks)


def changes_to_restore_steps(presets: Presets) -> dict[int, SettingsChange]:
    """Returns the changes that restore the steps of presets where fewer steps fell short."""

    def restored(preset: Preset) -> Settings:
        fell_short = FEWER_STEPS in preset.settings.fallbacks
        return replace(preset.settings, former_steps=None) if fell_short else preset.settings

    return presets.changes(restored)


def forecasts_for_deck(view: CollectionView, deck_id: int) -> list[tuple[Preset, Forecast | None]]:
    """Returns each switched-on preset of this deck and its subdecks, with its stored forecast.

    Nothing is solved here, so a preset without a stored policy gets None.
    """
    decks = set(view.col.decks.deck_and_child_ids(DeckId(deck_id)))
    found = []
    for preset in view.presets.enabled:
        if decks.intersection(preset.deck_ids):
            stored = stored_policies(view, preset)
            policy = stored.for_steps(fewer=preset.has_fewer_steps) if stored else None
            found.append((preset, policy.forecast if policy else None))
    return found


def _preset_results(view: CollectionView, group: PresetCards) -> PresetResults:
    preset = group.preset
    results = study_results([group.log], view.clock, view.clock.date_of(preset.switched_ms[-1]))
    return PresetResults(preset, results, _checks(view, group))


def _with_forecast(results: StudyResults, presets: list[Preset]) -> StudyResults:
    stored = {preset.id: preset.settings.first_forecast for preset in presets}
    forecasts = [forecast for forecast in stored.values() if forecast]
    if len(forecasts) < len(stored):
        return results
    return replace(results, expected=Expected.of(forecasts, results.since.days))


def _checks(view: CollectionView, group: PresetCards) -> list[Check]:
    """Checks recall against the stored policy that gave the intervals, so nothing is fitted."""
    stored = view.store.policies(group.preset, None)
    return check_recall(group, stored.with_present_steps) if stored else []


def _model_of(view: CollectionView, preset: Preset) -> MemoryModel:
    return (view.store.models(preset, None) or models_of(view, preset)).planner


def _first_day_by_command(view: CollectionView) -> date:
    """Returns the day of the oldest applied record, or else a default number of days ago.

    The command line reschedules without switching anything on, so only its records date the start.
    """
    records = applied_records(view.col, view.folder)
    if records:
        return view.clock.date_of(records[-1].id)
    return view.clock.date - timedelta(_DEFAULT_DAYS)
