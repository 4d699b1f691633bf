"""Gives one task a view of an open collection."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..anki_io.presets import read_decks, read_presets
from ..anki_io.queries import DeckCounts, count_by_deck
from ..anki_io.tables import (
    MANY_IDS,
    count_due_by_day,
    find_cards,
    matches,
    read_cards,
    read_clock,
    read_revlog,
)
from ..calibration.calibrate import Calibration
from ..cards.clock import Clock
from ..cards.decks import DeckTree
from ..cards.measurement import Measurement
from ..cards.preset import Preset, Presets
from ..cards.routine import AnkisLimits
from ..cards.snapshot import CardSnapshot, PresetCards
from ..dates.placement import DaysOff
from ..dates.room import has_backlog, usual_day
from ..memory.arrays import Array
from ..memory.fitted_models import FittedModels
from ..settings import Settings
from ..storage.folder import folder_of
from ..storage.policies import AmountStudied, PolicyStore
from ..storage.settings import StoredSettings, load_settings


class CollectionView:
    """A view that reads each thing once, and does not follow later changes to the collection."""

    def __init__(
        self,
        col: Collection,
        adjust: Callable[[Preset], Preset] = lambda preset: preset,
        *,
        folder: Path | None = None,
        store: PolicyStore | None = None,
        accept_stale: bool = False,
    ) -> None:
        """`adjust` can override each preset's stored settings, for a preview or one command.

        With `accept_stale`, a stored policy is used however much has been studied since it was
        solved.
        """
        self.col = col
        self.folder = folder or folder_of(col.path)
        self.clock = read_clock(col)
        self.presets = Presets(map(adjust, load_presets(col)))
        self.store = store or PolicyStore(self.folder)
        self.measurements: dict[tuple[str, bool, FittedModels, int], Measurement] = {}
        self.calibrations: dict[tuple[str, Settings], tuple[Calibration, AmountStudied]] = {}
        self.accept_stale = accept_stale

    @cached_property
    def all_cards(self) -> CardSnapshot:
        return self._read(None)

    def cards(self, card_ids: Array | None) -> CardSnapshot:
        """Returns these cards and their siblings, or the whole collection if given None."""
        if card_ids is None or len(card_ids) > MANY_IDS:
            return self.all_cards_choosing(card_ids)
        return self._read(card_ids)

    def all_cards_choosing(self, card_ids: Array | None) -> CardSnapshot:
        """Returns the whole collection with these cards chosen, or all of them if given None."""
        if card_ids is None:
            return self.all_cards
        return self.all_cards.narrowed(np.isin(self.all_cards.cards.id, card_ids))

    def sample_of(self, preset: Preset) -> PresetCards:
        """Returns a few thousand of the preset's studied cards, which are quick to read."""
        card_ids = find_cards(self.col, f"did:{','.join(map(str, preset.deck_ids))} -is:new")
        return self.cards(card_ids[:: len(card_ids) // MANY_IDS + 1]).group_of(preset)

    def drop_cached_cards(self) -> None:
        """Frees the cached cards and measurements. Call this on a view that is kept for long."""
        vars(self).pop("all_cards", None)
        vars(self).pop("backlog_decks", None)
        self.measurements.clear()
        self.calibrations.clear()

    def find(self, search: str | None) -> Array | None:
        """Returns the ids that the search finds. An empty search gives None, for all cards."""
        return find_cards(self.col, search) if search and search.strip() else None

    def priorities(self, settings: Settings, card_ids: Array) -> Array:
        weights = np.ones(len(card_ids))
        for priority in reversed(settings.priorities):
            weights[matches(self.col, priority.search, card_ids)] = priority.weight
        return weights

    def breaks(self, card_ids: Array, clock: Clock | None = None) -> list[DaysOff]:
        """Returns the breaks that are not over, each with a mask of the cards that it covers."""
        stored = {pause for preset in self.presets.enabled for pause in preset.settings.breaks}
        days = sorted(
            (pause.days_from((clock or self.clock).date), pause.search) for pause in stored
        )
        return [
            DaysOff(first, last, cards=matches(self.col, search, card_ids))
            for (first, last), search in days
            if last >= 0
        ]

    @cached_property
    def backlog_decks(self) -> Array:
        """Says for each deck whether it, or a deck above it, has a backlog."""
        snapshot = self.all_cards
        return self.decks.any_above(has_backlog(snapshot, usual_day(snapshot), snapshot.cards.due))

    def ankis_limits(self, rows: Array) -> AnkisLimits:
        """Returns Anki's daily limits, as far as they apply to these rows of `all_cards`."""
        snapshot = self.all_cards
        in_study = ~snapshot.cards.is_new & ~snapshot.cards.is_suspended
        places = snapshot.deck_places
        return AnkisLimits.of(
            self.decks, own=places[rows[in_study[rows]]], everyone=places[in_study]
        )

    @cached_property
    def cards_due(self) -> Array:
        return count_due_by_day(self.col, self.clock.today)

    def amount_studied(self, preset: Preset) -> AmountStudied:
        counts = self._counts
        own = np.isin(counts.deck, preset.deck_ids)
        tree = self.decks
        above = np.unique(tree.lineage[tree.places(np.array(preset.deck_ids))])
        above = above[above >= 0]
        return AmountStudied(
            day=self.clock.today,
            cards=int(counts.studied[own].sum()),
            answers=int(counts.answers[own].sum()),
            limits=int(tree.review_limits[above].sum() + tree.new_limits[above].sum()),
        )

    def presets_with_cards(self, card_ids: Array | None = None) -> list[Preset]:
        """Returns the presets that have any of these cards, busiest first."""
        counts = self._counts if card_ids is None else count_by_deck(self.col, card_ids)
        numbers = self.presets.numbers(counts.deck)
        work = np.bincount(numbers, counts.cards + counts.answers, len(self.presets))
        return [self.presets[place] for place in np.argsort(-work, kind="stable") if work[place]]

    def busiest_preset(self, card_ids: Array | None = None, *, switched_on: bool = False) -> Preset:
        presets = self.presets_with_cards(card_ids) if len(self.presets) > 1 else []
        return next((p for p in presets if p.is_on or not switched_on), self.presets[0])

    @cached_property
    def decks(self) -> DeckTree:
        return read_decks(self.col)

    @cached_property
    def _counts(self) -> DeckCounts:
        return count_by_deck(self.col)

    def _read(self, card_ids: Array | None) -> CardSnapshot:
        cards = read_cards(self.col, card_ids, with_siblings=True)
        return CardSnapshot(
            clock=self.clock,
            presets=self.presets,
            decks=self.decks,
            cards=cards,
            log=read_revlog(self.col, cards.id),
            chosen=np.ones(len(cards.id), bool)
            if card_ids is None
            else np.isin(cards.id, card_ids),
        )


def load_presets(col: Collection) -> Presets:
    """Returns the presets that decks use, with our stored settings filled in."""
    presets = read_presets(col)
    stored = load_settings(col, [preset.id for preset in presets])

    def completed(preset: Preset) -> Preset:
        own = stored.get(preset.id, StoredSettings())
        # Release 2.0.0 kept the former steps only in the settings.
        own_steps = preset.own_steps.restored(own.chosen.former_steps or preset.own_steps)
        # The user may have put their steps back by hand. So the preset, and not our settings,
        # decides whether the steps count as shortened.
        former_steps = own_steps if own_steps != preset.steps else None
        is_left_out = not preset.parts.isdisjoint(own.chosen.left_out)
        return replace(
            preset,
            own_steps=own_steps,
            settings=replace(own.chosen, former_steps=former_steps),
            switched_ms=() if is_left_out else own.switched_ms,
            saved_ms=own.saved_ms,
            steps_chosen_ms=own.steps_chosen_ms,
            fault=own.fault or preset.fault,
        )

    return Presets(map(completed, presets))
