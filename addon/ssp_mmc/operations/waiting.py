"""Finds the cards that a reschedule has left to come sooner as room appears."""

from contextlib import suppress

import numpy as np

from ..anki_io.tables import read_cards
from ..errors import UserError
from ..memory.arrays import Array, select
from ..storage.records import Record, applied_records
from .collection import CollectionView


def waiting_cards(view: CollectionView) -> Array:
    """Returns the ids of the cards that are on record as waiting for room.

    A card stops waiting once it is answered, or once the user gives it a date with another of our
    operations, rolls the reschedule back, or switches the preset off.
    """
    waiting = np.zeros(0, np.int64)
    for record in reversed(applied_records(view.col, view.folder)):
        with suppress(UserError):
            if not record.is_automatic and (waiting.size or record.waiting_cards().size):
                waiting = np.setdiff1d(waiting, record.moves(view.col.crt).card_id)
                waiting = np.union1d(waiting, _still_waiting(view, record))
    return waiting


def _still_waiting(view: CollectionView, record: Record) -> Array:
    moves = record.moves(view.col.crt)
    cards = read_cards(view.col, record.waiting_cards())
    then = select(moves, moves.card_id.searchsorted(cards.id))
    # While a preset is on, the last of its times is that of switching on.
    has_stayed_on = np.array(
        [own.is_on and max(own.switched_ms[:-1], default=0) < record.id for own in view.presets]
    )
    is_untouched = (cards.reps == then.reps) & (cards.due <= then.new_due)
    return cards.id[is_untouched & has_stayed_on[view.presets.numbers(cards.deck)]]
