"""Keeps the deck screen's slow estimates for some days, as making one reads the whole log.

An estimate is made again sooner if a policy or a setting changes, or if a sync or an undo changes
the answers that it was made from. Opening its page renews it too.
"""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..anki_io.queries import count_rows_by_day
from ..anki_io.tables import read_cards
from ..cards.preset import Preset
from ..json_object import Json
from ..results.effect import Effect
from ..storage.estimates import Validity, read_estimate, write_estimate
from ..version import __version__
from .collection import CollectionView
from .costly_cards import CostlyCard, CostlyCards, find_costly_cards
from .effect import total_effect

_WEEK = 7  # No estimate is kept for longer than this many days.
# The effect changes quickly at first, so it is kept for only this share of the days that it covers.
_SHARE_OF_ITS_DAYS = 0.25


class SlowEstimate[Value](NamedTuple):
    name: str
    make: Callable[[CollectionView], Value]
    days_to_keep: Callable[[Value], int]
    to_json: Callable[[Value], Json]
    from_json: Callable[[Json], Value]

    def save(self, view: CollectionView, value: Value) -> Validity:
        validity = _validity(view, days=self.days_to_keep(value))
        write_estimate(view.folder, self.name, validity, self.to_json(value))
        return validity


def _days_to_keep_effect(effect: Effect | None) -> int:
    days = int(_SHARE_OF_ITS_DAYS * effect.days) if effect else 0
    return min(max(days, 1), _WEEK)


EFFECT = SlowEstimate[Effect | None](
    name="effect",
    make=total_effect,
    days_to_keep=_days_to_keep_effect,
    to_json=lambda effect: {"effect": effect and effect.to_json()},
    from_json=lambda stored: Effect.from_json(stored["effect"]) if stored["effect"] else None,
)
# The deck screen does not show the cards' texts, so those are not stored.
COSTLY_CARDS = SlowEstimate[list[CostlyCard]](
    name="costly-cards",
    make=lambda view: find_costly_cards(view).cards,
    days_to_keep=lambda _cards: _WEEK,
    to_json=lambda cards: {"cards": cards},
    from_json=lambda stored: [CostlyCard(*card) for card in stored["cards"]],
)


class KeptEstimates:
    def __init__(self) -> None:
        # The latest estimates are also held here, in case they could not be saved.
        self._latest: dict[str, tuple[Validity, Any]] = {}

    def effect(self, view: CollectionView) -> Effect | None:
        return self._kept_or_new(view, EFFECT)

    def costly_cards(self, view: CollectionView) -> CostlyCards:
        """Leaves out the cards that have been suspended, reset or deleted since the estimate."""
        listed = self._kept_or_new(view, COSTLY_CARDS) or []
        now = read_cards(view.col, np.array([card.id for card in listed], np.int64))
        in_study = now.id[~now.is_suspended & ~now.is_new]
        return CostlyCards([card for card in listed if card.id in in_study], texts={})

    def _kept_or_new[Value](
        self, view: CollectionView, estimate: SlowEstimate[Value]
    ) -> Value | None:
        name = estimate.name
        stored = read_estimate(view.folder, name, estimate.from_json)
        for validity, value in filter(None, (stored, self._latest.get(name))):
            if _is_valid(view, validity):
                return value
        # If the estimate fails, this entry keeps it from being tried again all day.
        self._latest[name] = _validity(view, days=1), None
        value = estimate.make(view)
        self._latest[name] = estimate.save(view, value), value
        return value


def _validity(view: CollectionView, *, days: int) -> Validity:
    today = view.clock.today
    return Validity(today, today + days - 1, _inputs(view, today))


def _is_valid(view: CollectionView, validity: Validity) -> bool:
    first_day, last_day, inputs = validity
    return first_day <= view.clock.today <= last_day and inputs == _inputs(view, first_day)


def _inputs(view: CollectionView, day: int) -> str:
    """Returns a digest of the presets that are on, and of the log of the week before `day`."""
    presets = [_preset_inputs(view, preset) for preset in view.presets.enabled]
    rows = count_rows_by_day(view.col, view.clock, range(day - _WEEK, day))
    return hashlib.sha256(repr((__version__, presets, rows)).encode()).hexdigest()


def _preset_inputs(view: CollectionView, preset: Preset) -> object:
    policies = view.store.policies(preset, None)
    policy = policies and policies.for_steps(fewer=preset.has_fewer_steps)
    switched_on_day = view.clock.day_number(preset.switched_ms[-1])
    return (
        preset.key,
        preset.deck_ids,
        switched_on_day,
        preset.has_fewer_steps,
        preset.is_in_trial,
        preset.settings.on_phones,
        preset.settings.policy_inputs(),
        policy and (policy.learner.model.to_json(), float(policy.chosen.price)),
    )
