"""The backlog tools."""

from functools import partial

import numpy as np
import pytest

from sample_collection import Row
from ssp_mmc.dates import backlog
from ssp_mmc.errors import UserError
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.reschedule import plan_backlog


@pytest.fixture
def use(sample):
    def apply(tool, **options):
        sample.switch_on()
        plan = plan_backlog(sample.view(), None, title="Tool", tool=partial(tool, **options))
        apply_plan(sample.col, plan)
        return plan

    return apply


def counts(sample):
    return np.bincount(
        np.maximum(np.array(sample.col.db.list("select due from cards")) - sample.today, 0)
    )


def test_postpone_takes_the_cards_that_lose_least(sample, use):
    sample.add_many([([Row(8, interval=3)], {"due": 0})] * 20)
    stable = sample.add_many([([Row(150, interval=400)], {"due": 0})] * 20)
    plan = use(backlog.postpone, count=20, days=5)
    assert plan.moves.card_id.tolist() == stable
    assert counts(sample).tolist() == [20, 4, 4, 4, 4, 4]


def test_advance_takes_the_cards_that_are_nearly_ripe(sample, use):
    ripe = sample.add_many([([Row(70, interval=100)], {"due": 10})] * 5)
    sample.add_many([([Row(1, interval=100)], {"due": 10})] * 5)
    assert use(backlog.advance, count=5).moves.card_id.tolist() == ripe
    assert sample.due_today() == 5


@pytest.mark.parametrize("seed", range(3))
def test_flatten_keeps_every_day_within_the_limit_and_rolls_back(sample, use, seed):
    sample.add_studied(1500, seed)
    before = sample.cards()
    plan = use(backlog.flatten, limit=25)
    assert counts(sample).max() == counts(sample)[0] == 25
    assert plan.earlier == 0
    assert use(backlog.flatten, limit=25).is_empty
    sample.roll_back()
    assert sample.cards() == before


@pytest.mark.parametrize(("first", "last"), [(0, 6), (1, 1), (10, 23)])
def test_a_break_is_empty_and_has_no_wall_after_it(sample, use, first, last):
    sample.add_studied(1500)
    usual = counts(sample)
    plan = use(backlog.take_break, first=first, last=last)
    assert not counts(sample)[first : last + 1].any()
    assert len(plan.moves) == usual[first : last + 1].sum()
    assert (
        counts(sample)[last + 1]
        <= usual[last + 1 :].max() + 1.3 * usual[first : last + 1].mean() + 10
    )


def test_senseless_requests_are_refused(sample, use):
    sample.add_studied(10)
    for tool, options in (
        (backlog.take_break, {"first": 5, "last": 2}),
        (backlog.take_break, {"first": -1, "last": 2}),
        (backlog.flatten, {"limit": 0}),
        (backlog.postpone, {"count": 5, "days": 0}),
    ):
        with pytest.raises(UserError):
            use(tool, **options)
