"""Finds siblings, the cards of one note, which should not come up close together."""

import numpy as np

from ..memory.arrays import Array, clamp, rank_in_run, run_starts

_FAR_ENOUGH = 7  # Siblings that are this many days apart do not disturb each other.
_NEAREST = 4  # In a note with many cards, `nearest` looks at this many siblings on each side.


class Siblings:
    def __init__(self, note: Array) -> None:
        self.note = np.unique(note, return_inverse=True)[1]
        self._by_note = np.argsort(self.note, kind="stable")
        self._size = np.bincount(self.note)
        self._first = np.cumsum(self._size) - self._size
        self.rank = np.empty(len(note), int)
        self.rank[self._by_note] = rank_in_run(run_starts(self.note[self._by_note]))

    def nearest(self, cards: Array) -> Array:
        """Returns a row for each card, with its neighbours in the note, padded with -1."""
        steps = np.arange(1, min(int(self._size.max(initial=1)) - 1, _NEAREST) + 1)
        rank = self.rank[cards, None] + np.append(steps, -steps)
        note = self.note[cards, None]
        exists = (rank >= 0) & (rank < self._size[note])
        return np.where(exists, self._by_note.take(self._first[note] + rank, mode="clip"), -1)

    def allow(self, cards: Array, days: Array, due: Array) -> Array:
        """Returns whether each card may move to its entry in `days`, given everyone's `due`.

        A card may not land on a sibling's day. It must also stay at least as far from each sibling
        as it is now, or else `_FAR_ENOUGH` away.
        """
        size = self._size[self.note[cards]]
        size[size == 1] = 0
        row = np.repeat(np.arange(len(cards)), size)
        other = self._by_note[self._first[self.note[cards]][row] + rank_in_run(run_starts(row))]
        theirs = np.maximum(due[other], 0)
        gap = np.abs(np.maximum(due[cards], 0)[row] - theirs)
        is_closer = np.abs(days[row] - theirs) < clamp(gap, 1, _FAR_ENOUGH)
        return np.bincount(row[is_closer & (other != cards[row])], minlength=len(cards)) == 0

    def one_a_note(self, cards: Array) -> Array:
        """Returns a mask over `cards` that marks the first card of each note."""
        is_first = np.zeros(len(cards), bool)
        is_first[np.unique(self.note[cards], return_index=True)[1]] = True
        return is_first
