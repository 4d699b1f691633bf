"""A collection together with the learners and policies of its presets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from anki.collection import Collection
from anki.consts import CARD_TYPE_NEW
from anki.utils import ids2str

from ..memory.arrays import Array, select
from ..memory.fsrs import Fsrs
from ..memory.habits import measure_learner
from ..memory.learner import Learner
from ..memory.pace import AnswerTimes, measure_answer_times
from ..planning.problem import Problem
from ..planning.settings import Priority, Settings
from ..planning.tuning import Tuning, tune
from ..simulation.deck import Deck
from ..simulation.scenarios import FIVE_YEARS, REFERENCE_DECK
from .appraisal import Appraisal, appraise
from .clock import Clock
from .fitting import fit_parameters
from .folder import folder_of
from .policy_cache import load_tuning, save_tuning
from .presets import Preset, Presets, fsrs_model
from .snapshot import Group, Snapshot, take_snapshot
from .tables import HOME_DECK, find_cards

_FEW_CARDS = 100
_PACE_DAYS = 180
_MANY_IDS = 5000


@dataclass(frozen=True)
class Measurement:
    """What a preset's history says."""

    learner: Learner
    times: AnswerTimes
    deck: Deck  # its cards in study, and new ones at the recent pace for five years
    card_ids: Array  # of the cards in study
    answers: int

    @property
    def is_thin(self) -> bool:
        return self.deck.studied < _FEW_CARDS

    @property
    def typical_deck(self) -> Deck:
        return REFERENCE_DECK if self.is_thin else self.deck


class Study:
    """Made for one task: it reads what it needs once and does not follow later changes."""

    def __init__(
        self,
        col: Collection,
        adjust: Callable[[Preset], Settings] | None = None,
        *,
        folder: Path | None = None,
        accept_stale: bool = False,
    ) -> None:
        self.col = col
        self.folder = folder or folder_of(col.path)
        self.clock = Clock.of(col)
        self.presets = Presets(col, adjust)
        self._accept_stale = accept_stale
        self._models: dict[str, Fsrs] = {}
        self._measurements: dict[str, Measurement] = {}
        self._tunings: dict[str, Tuning] = {}
        self._unsaved: list[tuple[Preset, Tuning, int]] = []

    @cached_property
    def whole(self) -> Snapshot:
        return take_snapshot(self.col, self.clock, self.presets)

    def find(self, search: str | None) -> Array | None:
        """Card ids, or None for the whole collection."""
        return find_cards(self.col, search) if search and search.strip() else None

    def snapshot(self, card_ids: Array | None) -> Snapshot:
        if card_ids is None:
            return self.whole
        if len(card_ids) > _MANY_IDS:
            return replace(self.whole, chosen=np.isin(self.whole.cards.id, card_ids))
        return take_snapshot(self.col, self.clock, self.presets, card_ids)

    def busiest_preset(self, card_ids: Array | None = None, *, switched_on: bool = False) -> Preset:
        assert self.col.db
        among = "" if card_ids is None else f"where id in {ids2str(card_ids.tolist())}"
        rows = self.col.db.all(f"select {HOME_DECK}, sum(1 + reps) from cards {among} group by 1")
        decks, weights = np.array(rows, np.int64).reshape(-1, 2).T
        answers = np.bincount(self.presets.numbers(decks), weights, len(self.presets))
        counts = [preset.settings.enabled or not switched_on for preset in self.presets]
        return self.presets[(answers * counts).argmax()]

    def model(self, preset: Preset) -> Fsrs:
        if preset.key not in self._models:
            if preset.parameters is not None:
                model = fsrs_model(preset.parameters)
            elif stored := self.stored_tuning(preset):
                model = fsrs_model(stored.parameters)
            else:
                model = fit_parameters(self.col, self.whole.group_of(preset))
            self._models[preset.key] = model
        return self._models[preset.key]

    def measure(self, preset: Preset) -> Measurement:
        if preset.key not in self._measurements:
            self._measurements[preset.key] = self._measure(self.whole.group_of(preset))
        return self._measurements[preset.key]

    def tuning(self, preset: Preset) -> Tuning:
        if (tuning := self.stored_tuning(preset)) is None:
            measured = self.measure(preset)
            problem = Problem(measured.learner, preset.settings, preset.baseline)
            tuning = self._tunings[preset.key] = tune(
                problem, measured.typical_deck, measured.times
            )
            self._unsaved.append((preset, tuning, self.answer_count(preset)))
        return tuning

    def stored_tuning(self, preset: Preset) -> Tuning | None:
        if preset.key not in self._tunings:
            count = None if self._accept_stale else partial(self.answer_count, preset)
            if tuning := load_tuning(self.folder, preset, count):
                self._tunings[preset.key] = tuning
        return self._tunings.get(preset.key)

    def forget_cards(self) -> None:
        """Keeps the policies only, for a study that is to live long."""
        self.__dict__.pop("whole", None)
        self._measurements.clear()

    def remember(self) -> None:
        """Stores the policies solved so far. A preview never calls this."""
        while self._unsaved:
            save_tuning(self.folder, *self._unsaved.pop())

    def answer_count(self, preset: Preset) -> int:
        assert self.col.db
        decks = ids2str(preset.deck_ids)
        return int(
            self.col.db.scalar(f"select total(reps) from cards where {HOME_DECK} in {decks}")
        )

    def matches(self, search: str, card_ids: Array) -> Array:
        if 0 < len(card_ids) <= _MANY_IDS and search.strip():
            search = f"cid:{','.join(map(str, card_ids.tolist()))} ({search})"
        return np.isin(card_ids, find_cards(self.col, search))

    def weights(self, priorities: tuple[Priority, ...], card_ids: Array) -> Array:
        weights = np.ones(len(card_ids))
        for priority in reversed(priorities):
            weights[self.matches(priority.search, card_ids)] = priority.weight
        return weights

    def appraise(self, group: Group) -> Appraisal:
        preset = group.preset
        weights = self.weights(preset.settings.priorities, group.cards.id)
        return appraise(group, self.model(preset), self.tuning(preset), weights)

    def deck(self, group: Group, times: AnswerTimes) -> tuple[Array, Deck]:
        """Which of the group's cards are in study, and those cards as the simulator takes them."""
        state = group.state(self.model(group.preset))
        cards = group.cards
        studied = (group.histories.length > 0) & ~cards.is_suspended & (cards.type != CARD_TYPE_NEW)
        weights = self.weights(group.preset.settings.priorities, cards.id)
        deck = Deck(
            *state,
            -group.last_day,
            group.sm2_interval,
            group.ease,
            *times.evidence(group.histories),
            weights,
        )
        return studied, select(deck, studied)

    def _measure(self, group: Group) -> Measurement:
        histories = group.histories
        times = measure_answer_times(histories)
        studied, deck = self.deck(group, times)
        span = int(np.clip(histories.age.max(initial=0) + 1, 14, _PACE_DAYS))
        pace = float((histories.age[histories.is_first_sight] < span).sum() / span)
        learner = measure_learner(histories, self.model(group.preset), times)
        return Measurement(
            learner,
            times,
            deck.with_new(pace, FIVE_YEARS),
            group.cards.id[studied],
            len(histories.card),
        )
