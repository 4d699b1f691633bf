"""Cards that want to come sooner, but whose present dates are years away."""

from dataclasses import replace

import numpy as np

from ssp_mmc.dates.plan import Moves
from ssp_mmc.dates.room import HORIZON
from ssp_mmc.memory.arrays import select
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.waiting import waiting_cards
from ssp_mmc.storage.records import MOST_RECORDS, list_records


def due_days(sample):
    return np.array(sample.col.db.list("select due from cards order by id")) - sample.today


def test_cards_that_find_no_room_keep_their_dates_while_they_wait(sample):
    sample.add_studied(1500, due=3000)
    sample.col.db.execute("update cards set due = due + id % 1000")
    sample.options(rev={"perDay": 1})  # Two years then have room for only half of the cards.
    before = due_days(sample)
    sample.keeps_up = False
    sample.switch_on()

    plan = sample.reschedule()
    after = due_days(sample)
    has_stayed = after == before
    assert has_stayed.sum() > 300
    assert len(plan.waiting) >= has_stayed.sum() - 20
    assert np.bincount(after)[HORIZON:].max() <= 5
    assert sample.reschedule().is_empty

    sample.pass_a_day()
    assert sample.move_waiting_cards()
    assert np.bincount(due_days(sample))[HORIZON - 1 :].max() <= 5


def test_cards_go_on_waiting_after_many_later_operations(sample):
    sample.add_studied(1500, due=3000)
    sample.options(rev={"perDay": 1})
    sample.keeps_up = False
    sample.switch_on()
    plan = sample.reschedule()
    waiting = waiting_cards(sample.view())
    assert len(waiting) > 300

    one_move = select(plan.moves, slice(1))
    for _ in range(MOST_RECORDS + 1):
        one_move = replace(one_move, old_due=one_move.new_due, new_due=one_move.new_due + 1)
        later = replace(plan, moves=one_move, waiting=Moves.none(), starts_waiting=False)
        assert apply_plan(sample.col, later).moved == 1
    assert len(list_records(sample.view().folder)) == MOST_RECORDS + 1
    assert {*waiting} - {*one_move.card_id} == {*waiting_cards(sample.view())}
