"""Gives cards new dates. Call these functions inside `yielding.write`."""

import json
from collections.abc import Callable

import numpy as np
from anki.collection import Collection

from ..dates.plan import Moves
from ..memory.arrays import Array, select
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
    assignments = (
        "due = iif(odid, due, new.value ->> 1), odue = iif(odid, new.value ->> 1, odue), "
        "ivl = new.value ->> 2, usn = -1"
    )
    update_cards_by_sql(col, assignments, [moves.card_id, moves.new_due, moves.new_interval])


def update_cards_by_sql(col: Collection, assignments: str, columns: list[Array]) -> None:
    """Updates many cards in one statement.

    The first column holds the card ids. In `assignments`, column n is `new.value ->> n`.
    """
    rows = json.dumps(np.column_stack(columns).tolist())
    statement = f"update cards set {assignments} from json_each(?) as new"
    database(col).execute(f"{statement} where cards.id = new.value ->> 0", rows)
