"""The tree of decks, with their daily limits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array


class Deck(NamedTuple):
    id: int
    path: tuple[str, ...]
    review_limit: int  # Both daily limits cover the deck's subdecks too.
    new_limit: int


class DeckTree:
    """Identifies each deck by its place in the list that was given, and not by its id."""

    def __init__(self, decks: Sequence[Deck], *, new_ignore_review_limit: bool) -> None:
        self.decks = decks
        self.new_ignore_review_limit = new_ignore_review_limit
        self.new_limits = np.array([deck.new_limit for deck in decks])
        self._place = {deck.id: place for place, deck in enumerate(decks)}
        self.review_limits = np.array([deck.review_limit for deck in decks])
        place_of = {deck.path: place for place, deck in enumerate(decks)}
        # Each deck's row lists its ancestors from the top down, then the deck itself, and is padded
        # with -1.
        self.lineage = np.full((len(decks), max(len(deck.path) for deck in decks)), -1)
        for place, deck in enumerate(decks):
            ancestors = (deck.path[:depth] for depth in range(1, len(deck.path) + 1))
            line = [place_of[path] for path in ancestors if path in place_of]
            self.lineage[place, : len(line)] = line

    def __len__(self) -> int:
        return len(self.lineage)

    def places(self, deck_ids: Array) -> Array:
        """Returns the place of each deck. A deck that no longer exists counts as the first."""
        decks, which = np.unique(deck_ids, return_inverse=True)
        return np.array([self._place.get(deck, 0) for deck in decks.tolist()], int)[which]

    def with_subdecks(self, own: Array) -> Array:
        """Adds to each deck's figure, or row of figures, those of all of its subdecks."""
        total = np.zeros_like(own)
        for ancestor in self.lineage.T:
            np.add.at(total, ancestor[ancestor >= 0], own[ancestor >= 0])
        return total

    def any_above(self, is_marked: Array) -> Array:
        """Returns, for each deck, whether it or any of its ancestors is marked."""
        return (is_marked[self.lineage] & (self.lineage >= 0)).any(axis=1)

    def review_limit_of(self, own: Array, *, everyone: Array) -> float:
        """Returns how many reviews a day Anki's limits leave for some cards.

        `own` has the deck of each of those cards, and `everyone` that of every card in study. The
        cards of a deck share its limit equally, and the tightest deck above a card decides.
        """
        sharing = self.with_subdecks(np.bincount(everyone, minlength=len(self)))
        for_each_card = np.append(self.review_limits / np.maximum(sharing, 1), np.inf)
        tightest = for_each_card[self.lineage].min(axis=1)
        # The median keeps the unused limits of small decks from counting.
        return float(np.median(tightest[own]) * len(own)) if own.size else np.inf

    def new_limit_of(self, own: Array) -> float:
        """Returns how many new cards a day the top-level decks of these decks allow in all."""
        return float(self.new_limits[np.unique(self.lineage[own, 0])].sum())
