"""Each card's difficulty, stability and retrievability today."""

from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.model import State
from .snapshot import Snapshot
from .study import Study


class CardStates(NamedTuple):
    card_id: Array
    difficulty: Array
    stability: Array
    retrievability: Array


def card_states(study: Study, snapshot: Snapshot) -> CardStates:
    """For the chosen cards that have a state, by id."""
    cards = snapshot.cards
    state = State.unknown(len(cards.id))
    recall = np.zeros(len(cards.id))
    for group in snapshot.groups:
        model = study.model(group.preset)
        own = group.state(model)
        state.put(group.rows, own)
        recall[group.rows] = model.recall(-group.last_day, own.stability)
    known = snapshot.chosen & ~np.isnan(state.stability)
    return CardStates(cards.id[known], *state.at(known), recall[known])
