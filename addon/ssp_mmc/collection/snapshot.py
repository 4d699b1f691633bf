"""Some cards and their review log, as they were at one moment."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from anki.collection import Collection

from ..memory.arrays import Array, select
from ..memory.fsrs import Fsrs
from ..memory.history import Histories, find_histories
from ..memory.model import State
from ..memory.replay import replay, seed_states
from ..memory.revlog import Revlog, value_at
from .clock import Clock
from .presets import Preset, Presets
from .tables import CardRows, read_cards, read_revlog


@dataclass(frozen=True)
class Group:
    """The cards that follow one preset."""

    preset: Preset
    rows: Array  # their places in the snapshot
    cards: CardRows
    log: Revlog
    clock: Clock
    _states: dict[Fsrs, State] = field(default_factory=dict)

    @cached_property
    def histories(self) -> Histories:
        return find_histories(self.log, self.clock.cutoff, self.preset.ignore_before_ms)

    def seeds(self, model: Fsrs) -> State:
        histories = self.histories
        retention = self.preset.historical_retention
        return seed_states(model, histories.seed_interval, histories.seed_factor, retention)

    def state(self, model: Fsrs) -> State:
        """NaN for a card without a usable history."""
        if model not in self._states:
            self._states[model] = replay(self.histories, model, self.seeds(model))
        return self._states[model]

    @cached_property
    def last_day(self) -> Array:
        return self.clock.day_of(self.histories.last(self.histories.time_ms))

    @cached_property
    def sm2_interval(self) -> Array:
        """What Anki's SM-2 gave at the last answer, or would have given in our place."""
        histories = self.histories
        options = self.preset.baseline.options
        logged = np.maximum(value_at(self.log.interval, self.log.last_row(self.log.is_answer)), 1)
        waited = histories.last(histories.elapsed)
        grade = np.maximum(histories.last(histories.grade), 1)
        own = np.where(
            waited > 0,
            options.next_interval(waited, waited, self.ease, grade),
            options.first_interval(grade),
        )
        since = self.preset.settings.enabled_at_ms
        return np.where((since > 0) & (histories.last(histories.time_ms) > since), own, logged)

    @property
    def ease(self) -> Array:
        factor = self.cards.factor
        return np.where(factor >= 1300, factor / 1000, self.preset.baseline.options.starting_ease)


@dataclass(frozen=True)
class Snapshot:
    clock: Clock
    presets: Presets
    cards: CardRows
    log: Revlog
    chosen: Array  # the rest are siblings, or simply the rest of the collection

    @cached_property
    def groups(self) -> list[Group]:
        number = self.presets.numbers(self.cards.deck)
        groups = []
        for place in np.unique(number).tolist():
            own = number == place
            cards = select(self.cards, own)
            log = self.log.of_cards(own)
            groups.append(Group(self.presets[place], np.flatnonzero(own), cards, log, self.clock))
        return groups

    def group_of(self, preset: Preset) -> Group:
        for group in self.groups:
            if group.preset.key == preset.key:
                return group
        none = np.zeros(len(self.chosen), bool)
        return Group(
            preset,
            np.flatnonzero(none),
            select(self.cards, none),
            self.log.of_cards(none),
            self.clock,
        )

    @cached_property
    def touched_ms(self) -> Array:
        return value_at(self.log.time_ms, self.log.last_row(self.log.is_touch))

    @cached_property
    def is_set_by_hand(self) -> Array:
        return self.log.last_row(self.log.is_touch) > self.log.last_row(self.log.is_answer)


def take_snapshot(
    col: Collection, clock: Clock, presets: Presets, card_ids: Array | None = None
) -> Snapshot:
    """Of the whole collection, or of these cards and their siblings."""
    cards = read_cards(col, card_ids, with_siblings=True)
    chosen = np.ones(len(cards.id), bool) if card_ids is None else np.isin(cards.id, card_ids)
    return Snapshot(clock, presets, cards, read_revlog(col, cards.id), chosen)
