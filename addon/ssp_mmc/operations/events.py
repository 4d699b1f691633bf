"""Review events: each day's first answer to a card, with the history that led to it."""

from collections.abc import Iterator
from datetime import datetime, timezone

import numpy as np

from ..memory.arrays import Array
from ..memory.history import Histories
from ..scheduling.cards import CardSnapshot

EVENT_COLUMNS = ("card_id", "time", "elapsed_days", "grade", "interval_history", "grade_history")


def review_events(snapshot: CardSnapshot) -> Iterator[tuple[object, ...]]:
    for group in snapshot.groups:
        yield from _events(group.histories, group.cards.id, snapshot.chosen[group.rows])


def _events(histories: Histories, card_ids: Array, chosen: Array) -> Iterator[tuple[object, ...]]:
    rows = np.flatnonzero((histories.is_first | histories.is_review) & chosen[histories.card])
    columns = card_ids[histories.card], histories.time_ms, histories.elapsed, histories.grade
    intervals = grades = ""
    for card_id, time_ms, elapsed, grade in zip(*(c[rows].tolist() for c in columns), strict=True):
        if elapsed:
            time = datetime.fromtimestamp(time_ms // 1000, timezone.utc).isoformat()
            yield card_id, time, elapsed, grade, intervals, grades
        # Spaces, because a spreadsheet reads "0,1" as a number.
        intervals = f"{intervals} {elapsed}" if elapsed else "0"
        grades = f"{grades} {grade}" if elapsed else str(grade)
