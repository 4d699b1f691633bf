"""The command line's quicker way to write dates gives the same cards as the window's."""

import numpy as np
import pytest

from ssp_mmc.anki_io.writes import move_cards, move_cards_without_undo
from ssp_mmc.anki_io.yielding import write
from ssp_mmc.dates.plan import Moves


@pytest.mark.parametrize("by_sql", [False, True])
def test_both_ways_write_any_due_day_and_interval(sample, by_sql):
    col = sample.col
    ids = np.array(sample.add_studied(3))
    due = np.array([-7, 0, 999_999])
    interval = np.array([36_500, 0, 1])
    unused = np.zeros(3, int)
    moves = Moves(
        card_id=ids,
        old_due=unused,
        old_interval=unused,
        new_due=due,
        new_interval=interval,
        reps=unused,
        touched_ms=unused,
    )
    if by_sql:
        write(col, lambda: move_cards_without_undo(col, moves), uses_sql=True)
    else:
        write(col, lambda: move_cards(col, moves, None), title="Move")
    assert sample.table("cards", "id, due, ivl") == np.column_stack([ids, due, interval]).tolist()
