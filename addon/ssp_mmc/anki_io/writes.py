"""Gives cards new dates. Call these functions inside `yielding.write`."""

import json
from collections.abc import Callable

import numpy as np
from anki.collection import Collection

from ..dates.plan import Moves
from ..memory.arrays import select
from .database import database
from .private import get_cards, update_cards

_CARDS_A_WRITE = 4000

# The callback gets the number of cards done and the total. It can raise to cancel the write.
Progress = Callable[[int, int], None]


def move_cards(col: Collection, moves: Moves, progress: Progress | None) -> None:
    first_step = None
    for start in range(0, len(moves), _CARDS_A_WRITE):
        if progress:
            progress(start, len(moves))
        part = select(moves, slice(start, start + _CARDS_A_WRITE))
        cards = get_cards(col, part.card_id.tolist())
        dates = zip(part.new_due.tolist(), part.new_interval.tolist(), strict=True)
        for card, (due, interval) in zip(cards, dates, strict=True):
            if card.original_deck_id:
                card.original_due = due
            else:
                card.due = due
            card.interval = interval
        update_cards(col, cards)
        # Anki keeps only 30 undo steps, so each chunk's step is merged into the first at once.
        first_step = first_step or col.undo_status().last_step
        col.merge_undo_entries(first_step)


def move_cards_without_undo(col: Collection, moves: Moves) -> None:
    """Updates all the cards in one statement."""
    # Both numbers are packed into one, because SQLite is slow to take JSON lists apart.
    packed = moves.new_due.astype(np.int64) << 32 | moves.new_interval.astype(np.uint32)
    by_card = json.dumps(dict(zip(moves.card_id.tolist(), packed.tolist(), strict=True)))
    due = "new.value >> 32"
    interval = "new.value << 32 >> 32"
    statement = (
        f"update cards set due = iif(odid, due, {due}), odue = iif(odid, {due}, odue), "
        f"ivl = {interval}, usn = -1 from json_each(?) as new where cards.id = cast(new.key as int)"
    )
    database(col).execute(statement, by_card)
