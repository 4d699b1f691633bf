"""Looks up the state and the best interval of a few cards, for the browser and card info."""

from collections.abc import Sequence

import numpy as np

from ..cards.intervals import CardDetails
from .collection import CollectionView
from .solve import intervals_of, shown_state


def look_up_cards(view: CollectionView, card_ids: Sequence[int]) -> dict[int, CardDetails]:
    """Returns the details by card id. Cards without a memory state are left out."""
    snapshot = view.cards(np.unique(card_ids))
    details: dict[int, CardDetails] = {}
    for group in snapshot.groups:
        rows = np.flatnonzero(snapshot.chosen[group.rows] & (group.histories.length > 0))
        if rows.size:
            intervals = intervals_of(view, group)
            model, state = shown_state(view, group)
            for row in rows[~np.isnan(model.stability(state)[rows])].tolist():
                details[int(group.cards.id[row])] = intervals.details(
                    row, shown_model=model, shown=state
                )
    return details
