"""Cards that want to come sooner, but whose present dates are years away."""

import numpy as np

from ssp_mmc.dates.room import HORIZON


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
