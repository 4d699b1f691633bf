"""Memory parameters from Anki's own optimizer."""

import numpy as np
from anki.collection import Collection
from anki.scheduler_pb2 import FsrsItem, FsrsReview

from ..memory.arrays import Array
from ..memory.history import Histories
from ..memory.models.fsrs6 import Fsrs6
from ..scheduling.cards import PresetCards
from .presets import anki_fsrs
from .private import fit_to_items, fit_to_search

# The optimizer holds the collection while it runs, and 21 parameters need no more than this.
_MOST_ANSWERS = 100_000
_MOST_ITEM_ANSWERS = 20_000
_LONGEST_ITEM = 32


def fit_parameters(col: Collection, group: PresetCards) -> Fsrs6:
    preset = group.preset
    length = group.histories.length
    cards = _sample(np.where(group.cards.is_suspended, 0, length), _MOST_ANSWERS)
    if not cards.size:
        return anki_fsrs(())
    return anki_fsrs(
        fit_to_search(
            col,
            search="cid:" + ",".join(map(str, group.cards.id[cards].tolist())),
            ignore_revlogs_before_ms=preset.ignore_before_ms,
            num_of_relearning_steps=len(preset.relearning_steps),
        )
    )


def fit_until(col: Collection, histories: Histories, end_ms: int) -> Fsrs6:
    """Fits to earlier answers only, so that later ones can test the result."""
    early = np.bincount(histories.card[histories.time_ms < end_ms], minlength=len(histories.length))
    early = np.minimum(np.where(histories.truncated, 0, early), _LONGEST_ITEM)
    timed_items = []
    for card in _sample(early, _MOST_ITEM_ANSWERS).tolist():
        rows = slice(histories.start[card], histories.start[card] + early[card])
        answers = zip(histories.grade[rows].tolist(), histories.elapsed[rows].tolist(), strict=True)
        reviews = [FsrsReview(rating=grade, delta_t=days) for grade, days in answers]
        timed_items += [
            (time_ms, FsrsItem(reviews=reviews[: place + 1]))
            for place, time_ms in enumerate(histories.time_ms[rows].tolist())
            if reviews[place].delta_t
        ]
    items = [item for _, item in sorted(timed_items, key=lambda pair: pair[0])]
    return anki_fsrs(fit_to_items(col, items) if items else ())


def _sample(answers: Array, most: int) -> Array:
    """Cards with about `most` answers in all, always the same ones."""
    cards = np.random.default_rng(0).permutation(np.flatnonzero(answers))
    return np.sort(cards[np.cumsum(answers[cards]) - answers[cards] < most])
