"""Holds a set of cards and their review log, as they were at one moment."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..memory.answer_times import AnswerTimes, measure_answer_times
from ..memory.arrays import Array, select
from ..memory.grades import AGAIN, GOOD, HARD
from ..memory.history import Histories, find_histories
from ..memory.model import MemoryModel, State
from ..memory.replay import LastStates, replay, seed_states, state_after, trace
from ..memory.revlog import RESCHEDULED, Revlog, value_at
from ..schedulers.card_facts import CardFacts, LastAnswer
from ..schedulers.scheduler import AnkiScheduler
from .clock import Clock
from .decks import DeckTree
from .halves import is_in_our_half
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
        ignored_ms = self.preset.ignore_before_ms
        found = find_histories(self.log, self.clock.cutoff, ignored_ms, self.cards.reps)
        return replace(found, grade=self.as_meant(found.grade))

    def as_meant(self, grade: Array) -> Array:
        """Returns the grades with Again in place of Hard, if the user means Hard that way."""
        is_lapse = (grade == HARD) & self.preset.settings.hard_is_lapse
        return np.where(is_lapse, AGAIN, grade).astype(grade.dtype)

    @cached_property
    def as_anki_reads_them(self) -> "PresetCards":
        """Returns these cards with Hard as a pass, whatever the user means by it."""
        return self.meaning_by_hard(None)

    def meaning_by_hard(self, meaning: str | None) -> "PresetCards":
        settings = replace(self.preset.settings, hard_means=meaning)
        if settings.hard_is_lapse == self.preset.settings.hard_is_lapse:
            return self
        return replace(self, preset=replace(self.preset, settings=settings), _states={})

    @cached_property
    def times(self) -> AnswerTimes:
        """Measures the usual answer times. This needs a whole preset, or a large sample."""
        return measure_answer_times(self.histories)

    @cached_property
    def seconds(self) -> Array:
        """Returns how long each answer in `histories` took, going by `times`."""
        return self.times.seconds(self.histories)

    @cached_property
    def is_guessed(self) -> Array:
        """Marks the studied cards without a usable history, whose interval is all that we know."""
        return (self.histories.length == 0) & ~self.cards.is_new

    @property
    def is_in_ankis_half(self) -> Array:
        """Marks the cards that the preset's latest trial gave to Anki, even if it is over."""
        trial = self.preset.settings.trial
        if not trial:
            return np.zeros(len(self.cards.note), bool)
        return ~is_in_our_half(self.cards.note, trial.seed)

    @property
    def is_left_to_anki(self) -> Array:
        """Marks the cards that Anki schedules now, because a trial is running."""
        return self.is_in_ankis_half & self.preset.is_in_trial

    @property
    def has_state(self) -> Array:
        return (self.histories.length > 0) | self.is_guessed

    def seeds(self, model: MemoryModel) -> State:
        """Returns the estimated starting states for cards whose early history is missing."""
        return seed_states(
            model,
            interval=self.histories.seed_interval,
            factor=self.histories.seed_factor,
            retention=self.preset.historical_retention,
        )

    def state(self, model: MemoryModel) -> State:
        """Returns each card's present memory state, or NaN for a new card."""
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
            states = self._states[model] = replay(self.histories, model, seeds)
            if (rows := np.flatnonzero(self.is_guessed)).size:
                guessed = seed_states(
                    model,
                    interval=np.maximum(self.cards.interval[rows], 1),
                    factor=self.cards.factor[rows],
                    retention=self.preset.historical_retention,
                )
                states.after.put(rows, guessed)
        return self._states[model]

    @property
    def is_studied(self) -> Array:
        return ~self.cards.is_suspended & ~self.cards.is_new

    @cached_property
    def last_day(self) -> Array:
        """Returns the day of each card's last answer, counting from today, which is 0."""
        day = self.clock.day_of(self.histories.last(self.histories.time_ms))
        if not self.is_guessed.any():
            return day
        cards = self.cards
        by_due = np.minimum(cards.due - cards.interval - self.clock.today, 0) * cards.is_review
        row = self.log.last_row(self.log.is_answer)
        by_ignored_row = self.clock.day_of(value_at(self.log.time_ms, row))
        return np.where(self.is_guessed, np.where(row >= 0, by_ignored_row, by_due), day)

    @property
    def ease(self) -> Array:
        factor = self.cards.factor
        starting = self.preset.baseline.options.starting_ease
        return np.where(factor >= _LOWEST_FACTOR, factor / 1000, starting)

    def facts(self, models: Iterable[MemoryModel]) -> CardFacts:
        """Returns what the log says of each card, with the usual answer speed and priority."""
        histories = self.histories
        models = tuple(models)
        grade = np.where(histories.length > 0, histories.last(histories.grade), GOOD).astype(int)
        guessed_interval = self.cards.interval * self.is_guessed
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
            longest_recalled=np.maximum(histories.longest_recalled, guessed_interval),
            # SM-2 has planned no interval while we schedule a card, so we use the real wait.
            sm2_interval=waited,
            sm2_ease=self.ease * (waited > 0),
        )

    def intervals_under(self, scheduler: AnkiScheduler) -> Array:
        """Returns the interval that Anki gave at each card's last answer.

        If we gave that interval instead, the result is what Anki would have given.
        """
        return scheduler.intervals(self.as_anki_reads_them.facts(scheduler.models))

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
        logged = np.where(is_ours, np.nan, self.logged_interval)
        return np.maximum(np.where(self.is_guessed, self.cards.interval, logged), 1)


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
                return group.meaning_by_hard(preset.settings.hard_means)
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
