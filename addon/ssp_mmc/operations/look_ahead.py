"""Lets the forecast follow an edit at once, by working ahead or by estimating.

The functions that prepare yield after each short piece of work, so that other work can go first.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..calibration.budget import new_cards_that_fit
from ..calibration.calibrate import Policies
from ..calibration.first_estimate import can_estimate, first_estimate
from ..cards.preset import Preset
from ..settings import SharedBudget
from .collection import CollectionView
from .shared_budget import sharing_presets
from .solve import calibration_of, has_vote, measure_for_policy, naming_preset_in_errors

# A budget is prepared at these multiples of the usual price, and at the prices that are simulated
# beside them. That covers budgets from well under half of the usual time to about twice that time.
_BUDGET_PRICES = (1, 1 / 16, 16)


def prepare_slider(view: CollectionView, preset: Preset) -> Iterator[None]:
    forecasters = calibration_of(view, preset).forecasters
    yield
    for balance in (1, 0):
        for forecaster in forecasters:
            forecaster.policy(replace(preset.settings, balance=balance))
            yield


def prepare_budget(view: CollectionView, preset: Preset) -> Iterator[None]:
    forecasters = calibration_of(view, preset).forecasters
    yield
    for multiple in _BUDGET_PRICES:
        for forecaster in forecasters:
            budget = SharedBudget(minutes=1, price=multiple * forecaster.choice.matched.price)
            forecaster.policy(replace(preset.settings, minutes_per_day=None, shared_budget=budget))
            yield
            new_cards_that_fit([forecaster.budget], 0, paces=[1])
            yield


def prepare_shared_budget(view: CollectionView) -> Iterator[None]:
    for preset in sharing_presets(view):
        yield from prepare_budget(view, preset)


def estimate_before_vote(
    view: CollectionView, preset: Preset, earlier: Policies, *, fewer_steps: bool
) -> Policies | None:
    """Returns `earlier` with an estimated forecast for the preset's settings, for display only.

    The result is None if these settings need no new vote, or if they differ too much to estimate.
    """
    policy = earlier.for_steps(fewer=fewer_steps)
    if not can_estimate(policy, preset.settings) or has_vote(view, preset):
        return None
    cards = measure_for_policy(view, preset, policy).own_cards
    with naming_preset_in_errors(preset):
        estimate = first_estimate(policy, preset.settings, cards)
    if policy is earlier.with_fewer_steps:
        return earlier._replace(with_fewer_steps=estimate)
    return earlier._replace(with_present_steps=estimate)
