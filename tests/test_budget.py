"""Daily budgets: for one preset, and shared by the whole collection."""

from dataclasses import replace

import pytest

from ssp_mmc.errors import UserError
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.configure import check_settings
from ssp_mmc.operations.shared_budget import (
    changes_to_end_budget,
    changes_to_renew_budget,
    changes_to_set_new_limits,
    plan_budget,
)
from ssp_mmc.operations.solve import policies_of, policy_of
from ssp_mmc.report.budget_view import budget_section
from ssp_mmc.report.forecast_view import forecast_section
from ssp_mmc.report.page import as_text


@pytest.fixture
def decks(sample):
    made = [sample.add_deck(name) for name in ("Large", "Small")]
    for deck, count in zip(made, (900, 300), strict=True):
        sample.add_studied(count, did=deck)
        sample.col.set_deck(sample.add_new(500), deck)
    sample.switch_on(new_per_day=2)
    return made


def save(sample, changes):
    save_settings(sample.col, check_settings(sample.col, changes).changes)


def minutes_by_preset(sample):
    """The work grows as new cards come, so the budget is used up in the year's last months."""
    view = sample.view()
    years = [policy_of(view, own).forecast.after for own in view.presets_with_cards()]
    return [max(year.minutes, sum(year.monthly_minutes[-2:]) / 2) for year in years]


def new_limits(sample, decks):
    return [sample.col.decks.config_dict_for_deck_id(deck)["new"]["perDay"] for deck in decks]


def test_the_presets_share_the_minutes_at_one_price_and_again_when_a_deck_goes(sample, decks):
    plan = plan_budget(sample.view(), 20)
    assert "new cards a day" in as_text([budget_section(plan)])
    save(sample, plan.changes)
    large, small = minutes_by_preset(sample)
    assert large + small == pytest.approx(20, rel=0.1)
    assert large > 1.5 * small
    assert sample.settings(decks[0]).shared_budget == sample.settings(decks[1]).shared_budget
    assert not changes_to_renew_budget(sample.view())

    sample.col.decks.remove([decks[1]])
    save(sample, changes_to_renew_budget(sample.view()))
    assert minutes_by_preset(sample) == [pytest.approx(20, rel=0.1)]


def test_one_click_sets_ankis_limits_and_stopping_puts_back_those_not_edited(sample, decks):
    view = sample.view()
    plan = plan_budget(view, 20)
    save(sample, changes_to_set_new_limits(view, plan))
    limits = new_limits(sample, decks)
    assert 0 < sum(limits) == plan.new_cards_that_fit < 40
    assert sum(minutes_by_preset(sample)) == pytest.approx(20, rel=0.2)
    sample.col.undo()
    assert new_limits(sample, decks) == [20, 20]
    sample.col.redo()
    save_settings(sample.col, changes_to_end_budget(sample.view().presets))
    assert new_limits(sample, decks) == [20, 20]
    sample.col.undo()
    sample.options(decks[1], new={"perDay": 77})
    sample.stop()
    assert new_limits(sample, decks) == [20, 77]
    sample.roll_back()
    assert new_limits(sample, decks) == [limits[0], 77]


def test_a_preset_with_its_own_budget_keeps_it_and_counts_towards_the_total(sample, decks):
    changes = sample.view().presets.changes(
        lambda own: replace(own.settings, minutes_per_day=8 if own.name == "Small" else None)
    )
    save(sample, changes)
    save(sample, plan_budget(sample.view(), 20).changes)
    assert minutes_by_preset(sample) == pytest.approx([12, 8], rel=0.15)
    with pytest.raises(UserError, match="already take about 8 minutes"):
        plan_budget(sample.view(), 5)


@pytest.mark.every_model
def test_the_students_budget_of_an_hour_has_one_account_which_uses_the_hour(student):
    view = student().view()
    preset = view.busiest_preset()
    preset = replace(preset, settings=replace(preset.settings, minutes_per_day=60))
    policies = policies_of(view, preset)
    assert policies.with_present_steps.forecast.after.minutes == pytest.approx(60, rel=0.1)
    assert "The least" not in as_text([forecast_section(policies, preset, fewer_steps=False)])
