"""A preset's memory model and policy: the stored ones while they are current, or new ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..anki_io.optimizer import fit_parameters
from ..anki_io.presets import anki_fsrs
from ..calibration.calibrated_policy import CalibratedPolicy, calibrate
from ..calibration.problem import Problem
from ..errors import UserError
from ..memory.models.fsrs6 import Fsrs6
from ..scheduling.card_intervals import CardIntervals
from ..scheduling.cards import PresetCards
from ..scheduling.measurement import Measurement, measure
from ..scheduling.preset import Preset
from .collection import CollectionView


def model_of(view: CollectionView, preset: Preset) -> Fsrs6:
    if preset.baseline.is_fsrs:
        return anki_fsrs(preset.anki_parameters)
    if (model := view.store.fit(preset, _answers_to_match(view, preset))) is None:
        model = fit_parameters(view.col, view.all_cards.group_of(preset))
        view.store.add_fit(preset, model, view.answer_count(preset))
    return model


def measure_preset(view: CollectionView, preset: Preset) -> Measurement:
    measured = view.measurements.get(preset.key)
    if measured is None:
        measured = measure(view.all_cards.group_of(preset), model_of(view, preset))
        view.measurements[preset.key] = measured
    priority = view.priorities(preset.settings, measured.card_ids)
    return replace(measured, cards=replace(measured.cards, priority=priority))


def stored_policy(view: CollectionView, preset: Preset) -> CalibratedPolicy | None:
    return view.store.policy(preset, _answers_to_match(view, preset))


def policy_of(view: CollectionView, preset: Preset) -> CalibratedPolicy:
    with naming(preset):
        if preset.fault:
            raise preset.fault
        if (policy := stored_policy(view, preset)) is None:
            measured = measure_preset(view, preset)
            problem = Problem(measured.learner, preset.settings, preset.baseline)
            policy = calibrate(problem, measured.typical_cards, measured.times)
            view.store.add_policy(preset, policy, view.answer_count(preset))
    return policy


def intervals_of(
    view: CollectionView, group: PresetCards, policy: CalibratedPolicy | None = None
) -> CardIntervals:
    preset = group.preset
    policy = policy or policy_of(view, preset)
    with naming(preset):
        # The bundled policy has default parameters, but cards keep the states that Anki shows.
        model = anki_fsrs(preset.anki_parameters) if preset.baseline.is_fsrs else policy.fsrs
        return CardIntervals(
            group=group,
            policy=policy,
            model=model,
            priority=view.priorities(preset.settings, group.cards.id),
        )


@contextmanager
def naming(preset: Preset) -> Iterator[None]:
    """Says which preset an error is about."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{preset.name}: {error}") from error


def _answers_to_match(view: CollectionView, preset: Preset) -> int | None:
    return None if view.accept_stale else view.answer_count(preset)
