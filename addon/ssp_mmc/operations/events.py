"""Exports review events: each day's first answer to a card, with the history that led to it."""

from collections.abc import Iterator

import numpy as np

from ..cards.snapshot import CardSnapshot
from ..memory.arrays import Array, rank_in_run, run_starts
from ..memory.history import Histories
from ..progress import report_progress

EVENT_COLUMNS = ("card_id", "time", "elapsed_days", "grade", "interval_history", "grade_history")
_ROWS_A_CHUNK = 50_000


def review_events(snapshot: CardSnapshot) -> Iterator[bytes]:
    """Yields many lines of CSV at a time. They hold only numbers and times, so need no quotes."""
    for group in snapshot.groups:
        histories = group.histories
        is_chosen = snapshot.chosen[group.rows][histories.card]
        rows = np.flatnonzero((histories.is_first | histories.is_review) & is_chosen)
        starts = np.flatnonzero(histories.is_first[rows])
        cuts = starts[run_starts(starts // _ROWS_A_CHUNK)]
        for cut, chunk in zip(cuts.tolist(), np.split(rows, cuts)[1:], strict=True):
            report_progress(cut / len(rows))
            yield _lines(histories, group.cards.id, chunk)


def _lines(histories: Histories, card_ids: Array, rows: Array) -> bytes:
    """Returns the CSV lines for `rows`, which must hold all the events of each of their cards.

    The intervals and the grades are each formatted once, as one long text. Each event's history is
    a slice of that text.
    """
    elapsed = histories.elapsed[rows]
    grade = histories.grade[rows]
    # The numbers are separated by spaces, because a spreadsheet reads "0,1" as one number.
    intervals = b"%d " * len(rows) % tuple(elapsed.tolist())
    grades = b"%d " * len(rows) % tuple(grade.tolist())
    offset = np.append(0, np.flatnonzero(np.frombuffer(intervals, np.uint8) == ord(" ")) + 1)
    review = np.flatnonzero(elapsed)
    first = review - rank_in_run(elapsed == 0)[review]
    rows = rows[review]
    columns = (
        card_ids[histories.card[rows]].tolist(),
        (histories.time_ms[rows] // 1000).astype("datetime64[s]").astype("S19").tolist(),
        elapsed[review].tolist(),
        grade[review].tolist(),
        _slices(intervals, offset[first], offset[review] - 1),
        _slices(grades, 2 * first, 2 * review - 1),
    )
    cells: list[object] = [None] * (len(columns) * len(rows))
    for place, column in enumerate(columns):
        cells[place :: len(columns)] = column
    return b"%d,%s+00:00,%d,%d,%s,%s\n" * len(rows) % tuple(cells)


def _slices(text: bytes, starts: Array, ends: Array) -> list[bytes]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
