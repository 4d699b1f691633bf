"""Gives cards new dates."""

from collections.abc import Callable
from contextlib import suppress

from anki.collection import Collection, OpChanges
from anki.errors import BackendError

from ..memory.arrays import Array, select
from ..scheduling.plan import Moves
from ..translation import _
from .private import get_cards, update_cards
from .sync_state import update_cards_by_sql

_CARDS_A_WRITE = 4000

Progress = Callable[[int, int], None]  # done and total; raises to cancel


class UndoStep:
    """One entry in Anki's undo menu, for everything that is written while it is open."""

    def __init__(self, col: Collection, title: str) -> None:
        self._col = col
        self._number = col.add_custom_undo_entry(title)

    def merge(self) -> OpChanges:
        """Anki keeps only 30 steps, so call this as they come."""
        return self._col.merge_undo_entries(self._number)

    def __enter__(self) -> None:
        """Around a transaction."""

    def __exit__(self, failure: type[BaseException] | None, *_details: object) -> None:
        """The database rolls back by itself. This keeps Undo and Redo from offering half of it."""
        if failure:
            with suppress(BackendError):  # Anki then drops its undo history
                self.merge()
                self._col.undo()
                self._col.add_custom_undo_entry(_("Cancelled"))


def move_cards(col: Collection, moves: Moves, step: UndoStep, progress: Progress | None) -> None:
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
        step.merge()


def move_cards_without_undo(col: Collection, moves: Moves, mods: Array) -> None:
    assignments = (
        "due = iif(odid, due, new.value ->> 1), odue = iif(odid, new.value ->> 1, odue), "
        "ivl = new.value ->> 2, mod = new.value ->> 3, usn = -1"
    )
    update_cards_by_sql(col, assignments, [moves.card_id, moves.new_due, moves.new_interval, mods])
