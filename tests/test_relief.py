"""The backlog tools."""

from functools import partial

import numpy as np
import pytest

from shelf import Row
from ssp_mmc.collection.rescheduling import plan_relief
from ssp_mmc.collection.writing import apply_plan
from ssp_mmc.errors import UserError
from ssp_mmc.planning import relief


@pytest.fixture
def use(shelf):
    def apply(tool, **options):
        shelf.switch_on()
        plan = plan_relief(shelf.study(), None, "Tool", partial(tool, **options))
        apply_plan(shelf.col, plan)
        return plan

    return apply


def counts(shelf):
    return np.bincount(
        np.maximum(np.array(shelf.col.db.list("select due from cards")) - shelf.today, 0)
    )


def test_postpone_takes_the_cards_that_lose_least(shelf, use):
    shelf.add_many([([Row(8, interval=3)], {"due": 0})] * 20)
    stable = shelf.add_many([([Row(150, interval=400)], {"due": 0})] * 20)
    plan = use(relief.postpone, count=20, days=5)
    assert plan.moves.card_id.tolist() == stable
    assert counts(shelf).tolist() == [20, 4, 4, 4, 4, 4]


def test_advance_takes_the_cards_that_are_nearly_ripe(shelf, use):
    ripe = shelf.add_many([([Row(70, interval=100)], {"due": 10})] * 5)
    shelf.add_many([([Row(1, interval=100)], {"due": 10})] * 5)
    assert use(relief.advance, count=5).moves.card_id.tolist() == ripe
    assert shelf.due_today() == 5


@pytest.mark.parametrize("seed", range(3))
def test_flatten_keeps_every_day_within_the_limit_and_rolls_back(shelf, use, seed):
    shelf.add_studied(1500, seed)
    before = shelf.cards()
    plan = use(relief.flatten, limit=25)
    assert counts(shelf).max() == counts(shelf)[0] == 25
    assert plan.earlier == 0
    assert use(relief.flatten, limit=25).is_empty
    shelf.roll_back()
    assert shelf.cards() == before


@pytest.mark.parametrize(("first", "last"), [(0, 6), (1, 1), (10, 23)])
def test_a_break_is_empty_and_has_no_wall_after_it(shelf, use, first, last):
    shelf.add_studied(1500)
    usual = counts(shelf)
    plan = use(relief.take_break, first=first, last=last)
    assert not counts(shelf)[first : last + 1].any()
    assert len(plan.moves) == usual[first : last + 1].sum()
    assert (
        counts(shelf)[last + 1]
        <= usual[last + 1 :].max() + 1.3 * usual[first : last + 1].mean() + 10
    )


def test_senseless_requests_are_refused(shelf, use):
    shelf.add_studied(10)
    for tool, options in (
        (relief.take_break, {"first": 5, "last": 2}),
        (relief.take_break, {"first": -1, "last": 2}),
        (relief.flatten, {"limit": 0}),
        (relief.postpone, {"count": 5, "days": 0}),
    ):
        with pytest.raises(UserError):
            use(tool, **options)
