"""Shares one daily budget among the presets, by what a minute buys in each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from ..calibration.budget import Budget, common_price, new_cards_that_fit
from ..calibration.forecast import Forecast
from ..cards.preset import Preset, Presets
from ..errors import UserError
from ..policy.goals import goal_class
from ..progress import part_of_work
from ..settings import MOST_NEW_PER_DAY, NewLimit, Settings, SettingsChange, SharedBudget
from ..translation import _
from .collection import CollectionView
from .solve import calibration_of, policy_of

_RECENT_DAYS = 30
_MOST_DRIFT = 0.1  # The budget is shared out again once the total is off by this share.


class PresetShare(NamedTuple):
    preset: Preset
    forecast: Forecast
    new_cards_that_fit: int | None  # This is None if the preset has no new cards.


@dataclass(frozen=True, kw_only=True)
class BudgetPlan:
    minutes: float
    # These minutes go to presets that are off, or that have a budget or a goal of their own.
    other_minutes: float
    shares: list[PresetShare]
    is_reached: bool  # This is false if the cards need more than the budget, or cannot use it all.
    changes: dict[int, SettingsChange]
    decks_with_own_limit: list[str]  # These decks do not follow their preset's limit on new cards.

    def minutes_of(self, share: PresetShare) -> float:
        """Returns the preset's minutes. The simulated ones are scaled to add up to the budget."""
        own = share.forecast.budget_minutes or 0.0
        total = sum(other.forecast.budget_minutes or 0.0 for other in self.shares)
        return own * (self.minutes - self.other_minutes) / total if self.is_reached else own

    @property
    def new_cards_that_fit(self) -> int | None:
        counts = [own.new_cards_that_fit for own in self.shares]
        return sum(filter(None, counts)) if set(counts) != {None} else None


def stored_minutes(presets: Presets) -> float | None:
    """Returns the budget for the whole collection, if one is set."""
    newest_first = sorted(presets.enabled, key=lambda preset: -preset.saved_ms)
    budgets = (preset.settings.shared_budget for preset in newest_first)
    return next((budget.minutes for budget in budgets if budget), None)


def changes_to_end_budget(presets: Presets) -> dict[int, SettingsChange]:
    return presets.changes(lambda preset: preset.settings.without_shared_budget())


def plan_budget(view: CollectionView, minutes: float) -> BudgetPlan:
    presets = sharing_presets(view)
    if not presets:
        raise UserError(_("A daily budget needs a preset that has cards and uses SSP-MMC."))
    other_minutes = _other_minutes(view)
    available = minutes - other_minutes
    if available < 1:
        message = _("Your other presets already take about {minutes:.0f} minutes a day.")
        raise UserError(message.format(minutes=other_minutes))
    with part_of_work(0, 0.5):
        budgets = [_budget_of(view, preset) for preset in presets]
    found = common_price(budgets, available)
    paces = _paces(view, presets)
    fitting = new_cards_that_fit(budgets, available, paces=paces)

    sharing = {preset.id for preset in presets}

    def with_budget(preset: Preset) -> Settings:
        shared = SharedBudget(minutes, found.price) if preset.id in sharing else None
        return replace(preset.settings, shared_budget=shared)

    with part_of_work(0.5, 1):
        forecasts = [
            policy_of(view, replace(preset, settings=with_budget(preset))).forecast
            for preset in presets
        ]
    return BudgetPlan(
        minutes=minutes,
        other_minutes=other_minutes,
        shares=[
            PresetShare(preset, forecast, count if pace else None)
            for preset, forecast, count, pace in zip(
                presets, forecasts, fitting, paces, strict=True
            )
        ],
        is_reached=found.reached,
        changes=view.presets.changes(with_budget),
        decks_with_own_limit=_decks_with_own_limit(view, presets),
    )


def changes_to_set_new_limits(view: CollectionView, plan: BudgetPlan) -> dict[int, SettingsChange]:
    """Returns the changes that save the budget, and set Anki's limits to the new cards that fit."""
    counts: dict[int, int] = {}
    for share in plan.shares:
        if share.new_cards_that_fit is not None:
            counts[share.preset.id] = counts.get(share.preset.id, 0) + share.new_cards_that_fit

    def with_limit(preset: Preset) -> Preset:
        if preset.id not in counts:
            return preset
        count = min(counts[preset.id], MOST_NEW_PER_DAY)
        # Anki gives each top-level deck the whole of its preset's limit.
        for_each_deck = ceil(count / _top_decks_with_new_cards(view, preset.id))
        limit = NewLimit(former=_users_own_limit(preset), ours=for_each_deck)
        return replace(
            preset, settings=replace(preset.settings, new_limit=limit, new_per_day=count)
        )

    # The new pace changes the work, so the price must be found again.
    later = CollectionView(view.col, with_limit, folder=view.folder, store=view.store)
    priced = plan_budget(later, plan.minutes).changes

    def new_settings(preset: Preset) -> Settings:
        return priced[preset.id].after if preset.id in priced else with_limit(preset).settings

    return view.presets.changes(new_settings)


def changes_to_renew_budget(view: CollectionView) -> Mapping[int, SettingsChange]:
    """Returns the changes that share the budget out again, if the collection has changed much."""
    minutes = stored_minutes(view.presets)
    if minutes is None or not (presets := sharing_presets(view)):
        return {}
    stored = {preset.settings.shared_budget for preset in presets}
    present = stored.pop() if len(stored) == 1 else None
    planned = sum(policy_of(view, preset).forecast.budget_minutes or 0 for preset in presets)
    available = minutes - _other_minutes(view)
    if available < 1 or (present and abs(planned / available - 1) <= _MOST_DRIFT):
        return {}
    changes = plan_budget(view, minutes).changes
    # If the cards cannot meet the budget, the price stays at the end of its range.
    prices = [new.shared_budget.price for _old, new in changes.values() if new.shared_budget]
    is_same = present and np.allclose(prices, present.price, rtol=_MOST_DRIFT)
    return {} if is_same else changes


def sharing_presets(view: CollectionView) -> list[Preset]:
    return [preset for preset in view.presets_with_cards() if _shares_budget(preset)]


def _shares_budget(preset: Preset) -> bool:
    settings = preset.settings
    return preset.is_on and goal_class(settings.goal).is_priced and not settings.minutes_per_day


def _budget_of(view: CollectionView, preset: Preset) -> Budget:
    return calibration_of(view, preset).for_steps(fewer=preset.has_fewer_steps).budget


def _other_minutes(view: CollectionView) -> float:
    minutes = 0.0
    for preset in view.presets_with_cards():
        if not preset.is_on:
            group = view.all_cards.group_of(preset)
            seconds = group.seconds[group.histories.age < _RECENT_DAYS]
            minutes += float(seconds.sum()) / 60 / _RECENT_DAYS
        elif not _shares_budget(preset):
            forecast = policy_of(view, preset).forecast
            minutes += forecast.budget_minutes or forecast.after.minutes
    return minutes


def _paces(view: CollectionView, presets: list[Preset]) -> list[float]:
    """Returns the user's own limits, which set the proportions in which presets get new cards."""
    paces = []
    for preset in presets:
        cards = view.all_cards.group_of(preset).cards
        available = int((cards.is_new & ~cards.is_suspended).sum())
        paces.append(float(min(_users_own_limit(preset), available)))
    return paces


def _users_own_limit(preset: Preset) -> int:
    limit = preset.settings.new_limit
    return limit.former if limit and limit.ours == preset.new_per_day else preset.new_per_day


def _top_decks_with_new_cards(view: CollectionView, preset_id: int) -> int:
    snapshot = view.all_cards
    decks = [deck for own in view.presets if own.id == preset_id for deck in own.deck_ids]
    is_new = snapshot.cards.is_new & ~snapshot.cards.is_suspended
    places = snapshot.deck_places[is_new & np.isin(snapshot.cards.deck, decks)]
    return max(len(np.unique(view.decks.lineage[places, 0])), 1)


def _decks_with_own_limit(view: CollectionView, presets: list[Preset]) -> list[str]:
    limits = {deck: preset.new_per_day for preset in presets for deck in preset.deck_ids}
    top_decks = (deck for deck in view.decks.decks if len(deck.path) == 1)
    return [
        deck.path[0] for deck in top_decks if limits.get(deck.id, deck.new_limit) != deck.new_limit
    ]
