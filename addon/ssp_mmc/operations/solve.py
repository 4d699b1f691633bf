"""Provides a preset's memory models and policy, from the store if they are current, else anew."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..anki_io.queries import read_stored_states
from ..calibration.calibrate import Calibration, Policies
from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.intervals import CardIntervals
from ..cards.measurement import Measurement, measure
from ..cards.preset import Preset
from ..cards.snapshot import PresetCards
from ..errors import UserError
from ..memory.fitted_models import FittedModels, fit_models
from ..memory.model import SolvableModel, State
from ..progress import part_of_work
from ..settings import Settings
from ..simulation.world import FIVE_YEARS
from ..storage.policies import AmountStudied
from .collection import CollectionView


def models_of(view: CollectionView, preset: Preset) -> FittedModels:
    if (models := view.store.models(preset, _amount_to_match(view, preset))) is None:
        models = fit_models(view.all_cards.group_of(preset).histories, preset.baseline.fsrs)
        view.store.add_models(preset, models, view.amount_studied(preset))
    return models


def measure_preset(
    view: CollectionView,
    preset: Preset,
    models: FittedModels | None = None,
    *,
    timed_since_ms: int = 0,
) -> Measurement:
    """Measures the preset's cards, with the priorities and new cards that its settings ask for."""
    models = models or models_of(view, preset)
    group = view.all_cards.group_of(preset)
    key = preset.key, preset.settings.hard_is_lapse, models, timed_since_ms
    if (measured := view.measurements.get(key)) is None:
        measured = measure(
            group,
            models,
            is_in_backlog=view.backlog_decks[view.all_cards.deck_places[group.rows]],
            ankis_limits=view.ankis_limits(group.rows),
            timed_since_ms=timed_since_ms,
        )
        view.measurements[key] = measured
    cards = measured.cards.with_priority(view.priorities(preset.settings, measured.card_ids))
    if preset.settings.keeps_up:
        cards = cards.without_backlog()
    if (per_day := preset.settings.new_per_day) is not None:
        cards = cards.with_new(per_day=per_day, days=FIVE_YEARS)
        measured = replace(measured, long_run_new_per_day=per_day)
    return replace(measured, cards=cards)


def stored_policies(view: CollectionView, preset: Preset) -> Policies | None:
    return view.store.policies(preset, _amount_to_match(view, preset))


def policies_of(view: CollectionView, preset: Preset) -> Policies:
    with naming_preset_in_errors(preset):
        if preset.fault:
            raise preset.fault
        return stored_policies(view, preset) or _solve(view, preset)


def policy_of(view: CollectionView, preset: Preset) -> CalibratedPolicy:
    """Returns the policy for the steps that the preset has now."""
    return policies_of(view, preset).for_steps(fewer=preset.has_fewer_steps)


def measure_for_policy(
    view: CollectionView, preset: Preset, policy: CalibratedPolicy, *, timed_since_ms: int = 0
) -> Measurement:
    """Measures the cards with the policy's own models, which may be older than the latest fit."""
    models = FittedModels(policy.learner.solvable_model, policy.problem.other_models)
    return measure_preset(view, preset, models, timed_since_ms=timed_since_ms)


def intervals_of(
    view: CollectionView, group: PresetCards, policy: CalibratedPolicy | None = None
) -> CardIntervals:
    preset = group.preset
    policy = policy or policy_of(view, preset)
    with naming_preset_in_errors(preset):
        priority = view.priorities(preset.settings, group.cards.id)
    return CardIntervals(group=group, policy=policy, priority=priority)


def shown_state(view: CollectionView, group: PresetCards) -> tuple[SolvableModel, State]:
    """Returns the model to read states with, and the cards' states as Anki shows them."""
    preset = group.preset
    model = preset.baseline.fsrs or models_of(view, preset).planner
    if preset.has_unknown_model:
        return model, read_stored_states(view.col, group.cards.id)
    return model, (group.as_anki_reads_them if preset.baseline.fsrs else group).state(model)


@contextmanager
def naming_preset_in_errors(preset: Preset) -> Iterator[None]:
    """Puts the preset's name in front of any `UserError` that the block raises."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{preset.name}: {error}") from error


def has_vote(view: CollectionView, preset: Preset) -> bool:
    return bool(stored_policies(view, preset) or _earlier_calibration(view, preset))


def calibration_of(view: CollectionView, preset: Preset) -> Calibration:
    """Returns what gives the preset's policies at any position of the slider, or any budget."""
    policies = policies_of(view, preset)
    earlier = _earlier_calibration(view, preset)
    calibration, _studied = earlier or _keep_calibration(
        view, preset, policies, view.amount_studied(preset)
    )
    return calibration


def _solve(view: CollectionView, preset: Preset) -> Policies:
    if earlier := _earlier_calibration(view, preset):
        calibration, studied = earlier
        policies = calibration.policies(preset.settings)
    else:
        studied = view.amount_studied(preset)
        measured = measure_preset(view, preset)
        with part_of_work(0.15, 1):
            policies = measured.calibrate(measured.problem(preset))
    view.store.add_policies(preset, policies, studied)
    return policies


def _earlier_calibration(
    view: CollectionView, preset: Preset
) -> tuple[Calibration, AmountStudied] | None:
    """Returns the calibration of a vote that still holds, with the amount studied at that vote."""
    if kept := view.calibrations.get(_calibration_key(preset)):
        return kept
    earlier = view.store.vote(preset, _amount_to_match(view, preset))
    return _keep_calibration(view, preset, *earlier) if earlier else None


def _keep_calibration(
    view: CollectionView, preset: Preset, policies: Policies, studied: AmountStudied
) -> tuple[Calibration, AmountStudied]:
    measured = measure_for_policy(view, preset, policies.with_present_steps)
    problem = measured.problem(preset)
    calibration = Calibration.of(problem, measured.own_cards, measured.times, policies.vote)
    view.calibrations[_calibration_key(preset)] = calibration, studied
    return calibration, studied


def _calibration_key(preset: Preset) -> tuple[str, Settings]:
    return preset.key, preset.settings.policy_inputs().without_slider_or_budget()


def _amount_to_match(view: CollectionView, preset: Preset) -> AmountStudied | None:
    return None if view.accept_stale else view.amount_studied(preset)
