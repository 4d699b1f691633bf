"""Plans the start and the end of a trial, in which Anki schedules half of the notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from anki.utils import int_time

from ..cards.halves import is_in_our_half, matched_seed
from ..cards.intervals import CardIntervals
from ..cards.preset import Preset, Presets
from ..dates.plan import Plan
from ..errors import UserError
from ..memory.arrays import Array
from ..results.trial_costs import ANKIS, OURS, TrialCosts
from ..results.trial_halves import cards_at_the_start
from ..results.trial_saving import LAST_DAYS_REACH
from ..settings import TRIAL_DAYS, Settings, SettingsChange, Trial
from ..translation import _
from .collection import CollectionView
from .reschedule import plan_reschedule
from .solve import intervals_of, measure_for_policy, policies_of
from .stop import plan_ankis_dates, plan_switching_off
from .trial_results import presets_in_trial

# The halves are matched on their new cards by each of these shares of the trial.
_STAGES = (0.25, 0.5, 1)


class TrialPreview(NamedTuple):
    plan: Plan
    presets: list[Preset]
    saving: float  # We expect to save this share of Anki's time.
    reach: float  # At the end, the interval will reach this far to each side.
    extra_minutes: float  # The trial is expected to cost this much time in all.
    steps_share: float
    is_behind: bool


class _Expected(NamedTuple):
    """What one preset's cards are expected to cost during the trial."""

    seconds: Array  # This has a row for each half, and a column for each card.
    new_by_stage: Array  # This marks the cards that will have been seen, with a row for each stage.
    totals: Array  # This and the variance have an entry for each half.
    variance: Array
    usual_minutes: float


def plan_trial(view: CollectionView, rng: np.random.Generator | None = None) -> TrialPreview:
    """Returns the plan that starts a trial, with what the trial will cost and show."""
    on = [intervals_of(view, group) for group in view.all_cards.groups if group.preset.is_on]
    parts = [
        own for own in on if own.group.preset.has_fewer_steps or not own.policy.scheduler.is_ankis
    ]
    if not parts:
        raise UserError(
            _(
                "There is nothing to test, as you have no cards whose intervals or steps "
                "SSP-MMC changes."
            )
        )

    expected = [_expected(view, own) for own in parts]
    totals = np.sum([own.totals for own in expected], axis=0)
    if not totals.all():
        raise UserError(_("There is nothing to test until you have studied some cards."))
    variance = np.sum([own.variance for own in expected], axis=0)
    ratio = totals[OURS] / totals[ANKIS]

    trial = Trial(
        seed=_matched_seed(parts, expected, rng or np.random.default_rng()),
        started_ms=int_time(1000),
        steps_share=_steps_share(view, parts),
    )
    presets = [own.group.preset for own in parts]
    usual_minutes = sum(own.usual_minutes for own in expected)
    return TrialPreview(
        plan=_plan_start(view, presets, trial),
        presets=presets,
        saving=float(1 - ratio),
        # Each half has half of the cards, which doubles its relative variance.
        reach=float(LAST_DAYS_REACH * ratio * np.sqrt(2 * (variance / totals**2).sum())),
        extra_minutes=float(usual_minutes * TRIAL_DAYS * (1 - ratio) / 2),
        steps_share=trial.steps_share,
        is_behind=any(own.policy.forecast.is_behind for own in parts),
    )


def changes_to_end_trial(presets: Presets) -> dict[int, SettingsChange]:
    """Returns the changes that end the trial now. Its result stays on the page."""
    return _changes_of_trial(presets, ended_ms=int_time(1000))


def changes_to_decide(presets: Presets) -> dict[int, SettingsChange]:
    return _changes_of_trial(presets, is_decided=True)


def plan_keeping_ours(view: CollectionView) -> Plan:
    """Returns a plan that gives our dates to the half that Anki scheduled during the trial."""
    groups = view.all_cards.groups
    card_ids = np.concatenate([group.cards.id[group.is_in_ankis_half] for group in groups])
    return replace(plan_reschedule(view, card_ids), settings=changes_to_decide(view.presets))


def plan_going_back(view: CollectionView) -> Plan:
    """Returns a plan that stops the presets that took part in the trial, and no others."""
    stopping = {preset.id for preset in presets_in_trial(view.presets) if preset.is_on}

    def stopped(preset: Preset) -> Settings:
        trial = preset.settings.trial
        if not trial or preset.id not in stopping:
            return preset.settings
        return replace(preset.settings.switched_off(), trial=replace(trial, is_decided=True))

    return plan_switching_off(view, view.presets.changes(stopped))


def _changes_of_trial(presets: Presets, **fields: Any) -> dict[int, SettingsChange]:
    def changed(preset: Preset) -> Settings:
        trial = preset.settings.trial
        return replace(preset.settings, trial=trial and replace(trial, **fields))

    return presets.changes(changed)


def _plan_start(view: CollectionView, presets: Sequence[Preset], trial: Trial) -> Plan:
    # The parts of a preset share its settings, so they all take part.
    ids = {preset.id for preset in presets}
    takes_part = np.array([preset.is_on and preset.id in ids for preset in view.presets])
    cards = view.all_cards.cards
    is_ankis = takes_part[view.presets.numbers(cards.deck)] & ~is_in_our_half(
        cards.note, trial.seed
    )

    changes = view.presets.changes(
        lambda preset: replace(preset.settings, trial=trial if preset.id in ids else None)
    )
    return replace(plan_ankis_dates(view, is_ankis, _("Start the test")), settings=changes)


def _expected(view: CollectionView, own: CardIntervals) -> _Expected:
    group = own.group
    cards = group.cards
    measured = measure_for_policy(view, group.preset, own.policy)
    costs = TrialCosts(own.policy, cards_at_the_start(own, group))
    seconds = np.zeros((2, len(cards.id)))
    seconds[:, group.is_studied] = costs.of_studied(TRIAL_DAYS)

    new_cards = measured.cards.new_per_day * TRIAL_DAYS
    queue = np.flatnonzero(cards.is_new & ~cards.is_suspended)
    place = np.full(len(cards.id), np.inf)
    place[queue[np.argsort(cards.due[queue], kind="stable")]] = np.arange(len(queue))
    return _Expected(
        seconds=seconds,
        new_by_stage=place < new_cards * np.array(_STAGES)[:, None],
        totals=seconds.sum(axis=1) + new_cards * costs.of_a_new_card(),
        variance=costs.variance(new_cards),
        usual_minutes=own.policy.forecast.now.first_minutes,
    )


def _matched_seed(
    parts: Sequence[CardIntervals], expected: Sequence[_Expected], rng: np.random.Generator
) -> int:
    notes, note = np.unique(
        np.concatenate([own.group.cards.note for own in parts]), return_inverse=True
    )
    by_card = np.hstack([np.vstack([own.seconds, own.new_by_stage]) for own in expected])
    is_studied = np.concatenate([own.group.is_studied for own in parts])
    by_note = [np.bincount(note, row, len(notes)) for row in (*by_card, is_studied)]
    return matched_seed(notes, np.array(by_note), rng)


def _steps_share(view: CollectionView, parts: Sequence[CardIntervals]) -> float:
    """Returns the part of the first months' saving that comes from fewer steps."""
    saved = by_intervals = 0.0
    for own in parts:
        forecast = own.policy.forecast
        with_own_steps = policies_of(view, own.group.preset).with_present_steps.forecast
        saved += forecast.now.first_minutes - forecast.after.first_minutes
        by_intervals += forecast.now.first_minutes - with_own_steps.after.first_minutes
    return round(float(np.clip(1 - by_intervals / saved, 0, 1)), 2) if saved > 0 else 0.0
