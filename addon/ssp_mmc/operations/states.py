"""Computes each card's difficulty, stability and retrievability today."""

from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from .collection import CollectionView
from .solve import shown_state


class CardStates(NamedTuple):
    card_id: Array
    difficulty: Array
    stability: Array
    retrievability: Array


def card_states(view: CollectionView, card_ids: Array | None = None) -> CardStates:
    """Returns the states in order of card id. Cards without a usable history are left out."""
    snapshot = view.cards(card_ids)
    columns = np.full((3, len(snapshot.chosen)), np.nan)
    for group in snapshot.groups:
        model, state = shown_state(view, group)
        columns[:, group.rows] = *state, model.recall(state, -group.last_day)
        columns[:, group.rows[group.is_guessed]] = np.nan
    known = snapshot.chosen & ~np.isnan(columns[0])
    return CardStates(snapshot.cards.id[known], *columns[:, known])
