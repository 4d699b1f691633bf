"""Sums up the results since switching on."""

from dataclasses import replace
from datetime import date, timedelta

from anki.collection import Collection
from anki.decks import DeckId

from ..anki_io.queries import deleted_cards, newest_log_time_ms
from ..anki_io.tables import read_clock, read_revlog
from ..calibration.forecast import Forecast
from ..cards.preset import Preset, Presets
from ..errors import UserError
from ..memory.model import MemoryModel
from ..results.self_check import Predictions
from ..results.summary import (
    Expected,
    PresetResults,
    ResultsSummary,
    StudyResults,
    estimate_knowledge,
    study_results,
)
from ..storage.records import applied_records
from ..translation import _
from .collection import CollectionView
from .effect import effects_by_preset
from .self_check import count_predictions
from .solve import models_of, stored_policies

_DEFAULT_DAYS = 30
LONGEST_DAYS = 7300


def has_results(col: Collection, presets: Presets) -> bool:
    """Returns whether a preset was switched on before today, and the log has grown since then."""
    morning_ms = 1000 * read_clock(col).morning
    first_ms = min((preset.switched_ms[-1] for preset in presets.enabled), default=morning_ms)
    return first_ms < min(morning_ms, newest_log_time_ms(col))


def summarize_results(view: CollectionView, first_day: date | None = None) -> ResultsSummary:
    """Returns what we caused in the presets that are on, and the study of the whole collection.

    `first_day` divides that study into before and since. The default is the day of switching on.
    """
    groups = [group for group in view.all_cards.groups if len(group.log.card)]
    switched_on = [group for group in groups if group.preset.is_on]
    effects = effects_by_preset(view)
    predictions = count_predictions(view)
    presets = []
    for group in switched_on:
        preset = group.preset
        study = study_results([group.log], view.clock, view.clock.date_of(preset.switched_ms[-1]))
        checks = list(predictions.get(preset.key, Predictions()).checks())
        presets.append(PresetResults(preset, study, checks, effects.get(preset.key)))

    # Deleted cards leave their rows in the log, so deleting a deck does not change the past.
    logs = [*(group.log for group in groups), read_revlog(view.col, deleted_cards(view.col))]
    own_days = {own.results.first_day for own in presets}
    first_day = first_day or min(own_days, default=None) or _first_day_by_command(view)
    if not 0 <= (view.clock.date - first_day).days <= LONGEST_DAYS:
        raise UserError(_("The first day must lie within the last twenty years."))
    overall = study_results(logs, view.clock, first_day)
    if own_days == {first_day} and len(groups) == len(switched_on):
        overall = _with_forecast(overall, [group.preset for group in groups])
    models = [(group, _model_of(view, group.preset)) for group in groups]
    return ResultsSummary(overall, estimate_knowledge(models, overall), presets)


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


def _with_forecast(results: StudyResults, presets: list[Preset]) -> StudyResults:
    stored = {preset.id: preset.settings.first_forecast for preset in presets}
    forecasts = [forecast for forecast in stored.values() if forecast]
    if len(forecasts) < len(stored):
        return results
    return replace(results, expected=Expected.of(forecasts, results.since.days))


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
