"""Spreading a backlog, and taking a break."""

from datetime import timedelta

import numpy as np
import pytest

from ssp_mmc.errors import UserError
from ssp_mmc.operations.backlog import plan_break
from ssp_mmc.operations.catch_up import backlog_of, catch_up_session


def take_break(sample, first, last):
    today = sample.view().clock.date
    first, last = (today + timedelta(day) for day in (first, last))
    return sample.apply(plan_break(sample.view(), "", first=first, last=last))


def counts(sample):
    return np.bincount(
        np.maximum(np.array(sample.col.db.list("select due from cards")) - sample.today, 0)
    )


@pytest.mark.parametrize("seed", range(3))
def test_spreading_levels_the_days_in_the_order_of_a_session_and_rolls_back(sample, seed):
    sample.add_studied(600, seed, due=-5)
    sample.switch_on()
    order = catch_up_session(sample.view(), "", minutes=1000).cards.reviews.tolist()
    before = sample.cards()
    plan = sample.spread(days=10)
    days = [max(sample.due(card), 0) for card in order]
    assert np.corrcoef(days, np.arange(len(days)))[0, 1] > 0.95
    assert len(counts(sample)) == 10
    assert counts(sample)[0] >= counts(sample).mean()
    assert counts(sample)[1:].max() < 1.5 * counts(sample).min()
    assert (plan.earlier, plan.later) == (0, 600 - counts(sample)[0])
    sample.roll_back()
    assert sample.cards() == before


def test_by_default_a_backlog_is_spread_over_the_days_that_the_usual_minutes_need(sample):
    sample.add_studied(600, due=-5)
    sample.switch_on()
    days = backlog_of(sample.view(), "").forecast.days
    sample.spread()
    assert len(counts(sample)) == pytest.approx(days + 1, abs=2)


@pytest.mark.parametrize(("first", "last"), [(0, 6), (1, 1), (10, 23)])
def test_a_break_is_empty_and_has_no_wall_after_it(sample, first, last):
    sample.add_studied(1500)
    sample.switch_on()
    usual = counts(sample)
    plan = take_break(sample, first, last)
    assert not counts(sample)[first : last + 1].any()
    assert len(plan.moves) == usual[first : last + 1].sum()
    assert (
        counts(sample)[last + 1]
        <= usual[last + 1 :].max() + 1.3 * usual[first : last + 1].mean() + 10
    )


def test_senseless_requests_are_refused(sample):
    sample.add_studied(10)
    sample.switch_on()
    for first, last in ((5, 2), (-1, 2)):
        with pytest.raises(UserError, match="A break must"):
            take_break(sample, first, last)
    with pytest.raises(UserError, match="number of days"):
        sample.spread(days=0)
