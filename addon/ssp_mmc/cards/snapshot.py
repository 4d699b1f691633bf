"""Holds a set of cards and their review log, as they were at one moment."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..memory.arrays import Array, select
from ..memory.history import Histories, find_histories
from ..memory.model import AGAIN, GOOD, MemoryModel, State
from ..memory.replay import LastStates, replay, seed_states, state_after, trace
from ..memory.revlog import RESCHEDULED, Revlog, value_at
from ..schedulers.card_facts import CardFacts, LastAnswer
from ..schedulers.scheduler import AnkiScheduler
from .clock import Clock
from .decks import DeckTree
from .preset import Preset, Presets

# A lower `factor` is not an ease. Under FSRS, that column may hold a difficulty or nothing.
_LOWEST_FACTOR = 1300


@dataclass(frozen=True, kw_only=True)
class CardRows:
    """The columns of Anki's card table, sorted by card id.

    For a card in a filtered deck, `deck` and `due` are those of its home deck.
    """

    id: Array
    note: Array
    deck: Array
    is_new: Array
    is_learning: Array  # The card is new, or in its first learning steps.
    is_review: Array  # The card is due on a day, and is not in learning steps.
    is_suspended: Array
    is_buried: Array
    filtered_deck: Array  # This is 0 for a card that is in its home deck.
    due: Array
    interval: Array
    factor: Array
    reps: Array
    lapses: Array

    @property
    def is_scheduled(self) -> Array:
        """Returns whether each card counts towards some day's reviews."""
        return self.is_review & ~self.is_suspended


@dataclass(frozen=True, kw_only=True)
class PresetCards:
    """The cards that follow one preset."""

    preset: Preset
    rows: Array  # These are the cards' places in the snapshot.
    cards: CardRows
    log: Revlog
    clock: Clock
    _states: dict[MemoryModel, LastStates] = field(default_factory=dict)

    @cached_property
    def histories(self) -> Histories:
        return find_histories(
            self.log, self.clock.cutoff, self.preset.ignore_before_ms, self.cards.reps
        )

    def seeds(self, model: MemoryModel) -> State:
        """Returns the estimated starting states for cards whose early history is missing."""
        return seed_states(
            model,
            interval=self.histories.seed_interval,
            factor=self.histories.seed_factor,
            retention=self.preset.historical_retention,
        )

    def state(self, model: MemoryModel) -> State:
        """Returns each card's present memory state, or NaN if it has no usable history."""
        return self._last_states(model).after

    def state_if_good(self, model: MemoryModel, rows: Array) -> State:
        """Returns the states that these cards would have if their last answer had been Good."""
        histories = self.histories
        before, after = (state.at(rows) for state in self._last_states(model))
        days = histories.last(histories.days)[rows]
        state = state_after(model, before, days=days, grade=np.full(len(rows), GOOD))
        is_seed = histories.truncated[rows] & (histories.length[rows] == 1)
        state.put(is_seed, after.at(is_seed))
        return state

    def trace(self, model: MemoryModel) -> State:
        """Returns the memory state after every answer in `histories`."""
        return trace(self.histories, model, self.seeds(model))

    def _last_states(self, model: MemoryModel) -> LastStates:
        if model not in self._states:
            seeds = self.seeds(model) if self.histories.truncated.any() else None
            self._states[model] = replay(self.histories, model, seeds)
        return self._states[model]

    @property
    def is_studied(self) -> Array:
        return (self.histories.length > 0) & ~self.cards.is_suspended & ~self.cards.is_new

    @cached_property
    def last_day(self) -> Array:
        """Returns the day of each card's last answer, counting from today, which is 0."""
        return self.clock.day_of(self.histories.last(self.histories.time_ms))

    @property
    def ease(self) -> Array:
        factor = self.cards.factor
        starting = self.preset.baseline.options.starting_ease
        return np.where(factor >= _LOWEST_FACTOR, factor / 1000, starting)

    def facts(self, models: Iterable[MemoryModel]) -> CardFacts:
        """Returns what the log says of each card, with the usual answer speed and priority."""
        histories = self.histories
        models = tuple(models)
        grade = np.maximum(histories.last(histories.grade), AGAIN).astype(int)
        waited = histories.last(histories.elapsed)
        answer = LastAnswer(
            grade=grade,
            days=waited,
            button=grade,
            states_if_good=lambda rows: {
                model: self.state_if_good(model, rows) for model in models
            },
            ankis_interval=self._ankis_interval,
        )
        return replace(
            CardFacts.of_new(len(grade), {model: self.state(model) for model in models}),
            answer=answer,
            longest_recalled=histories.longest_recalled,
            # SM-2 has planned no interval while we schedule a card, so we use the real wait.
            sm2_interval=waited,
            sm2_ease=self.ease * (waited > 0),
        )

    def intervals_under(self, scheduler: AnkiScheduler) -> Array:
        """Returns the interval that Anki gave at each card's last answer.

        If we gave that interval instead, the result is what Anki would have given.
        """
        return scheduler.intervals(self.facts(scheduler.models))

    @property
    def logged_interval(self) -> Array:
        """Returns the interval logged by the last answer, or by a later reschedule of Anki's."""
        return value_at(self.log.interval, self._last_dated_row)

    @property
    def is_due_as_logged(self) -> Array:
        """Returns whether each card still has its logged interval and the due date to match.

        The date may be one day off, because a change of time zone can shift it that much.
        """
        logged_due = self.clock.today + self.last_day + self.logged_interval
        is_near = np.abs(self.cards.due - logged_due) <= 1
        return is_near & (self.cards.interval == self.logged_interval)

    @cached_property
    def _last_dated_row(self) -> Array:
        return self.log.last_row(self.log.is_answer | (self.log.kind == RESCHEDULED))

    @property
    def _ankis_interval(self) -> Array:
        """Returns the logged interval, or NaN where we gave that interval and Anki did not."""
        log = self.log
        last = self._last_dated_row
        is_ours = self.preset.was_on(value_at(log.time_ms, last)) & value_at(log.is_answer, last)
        return np.where(is_ours, np.nan, np.maximum(self.logged_interval, 1))


@dataclass(frozen=True, kw_only=True)
class CardSnapshot:
    clock: Clock
    presets: Presets
    decks: DeckTree
    cards: CardRows
    log: Revlog
    # This mask marks the cards to act on. The others are their siblings, or simply the rest of the
    # collection.
    chosen: Array

    @cached_property
    def groups(self) -> list[PresetCards]:
        number = self.presets.numbers(self.cards.deck)
        places = np.unique(number).tolist()
        return [self._group(self.presets[place], number == place) for place in places]

    def narrowed(self, mask: Array) -> "CardSnapshot":
        """Returns a copy with fewer cards chosen, which shares the histories computed so far."""
        narrowed = copy(self)
        object.__setattr__(narrowed, "chosen", self.chosen & mask)
        return narrowed

    def group_of(self, preset: Preset) -> PresetCards:
        for group in self.groups:
            if group.preset.key == preset.key:
                return group
        return self._group(preset, np.zeros(len(self.chosen), bool))

    @cached_property
    def deck_places(self) -> Array:
        return self.decks.places(self.cards.deck)

    @cached_property
    def touched_ms(self) -> Array:
        """Returns when the user last answered each card, reset it or set its due date."""
        return value_at(self.log.time_ms, self.log.last_row(self.log.is_user_action))

    def _group(self, preset: Preset, is_member: Array) -> PresetCards:
        return PresetCards(
            preset=preset,
            rows=np.flatnonzero(is_member),
            cards=select(self.cards, is_member),
            log=self.log.of_cards(is_member),
            clock=self.clock,
        )
