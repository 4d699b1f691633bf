"""What the pages say, in the cases where they once misled."""

import re
from dataclasses import replace

import pytest

from sample_collection import SampleCollection
from ssp_mmc.cli.main import main
from ssp_mmc.operations.rollback import plan_last_rollback
from ssp_mmc.operations.solve import policies_of
from ssp_mmc.operations.stop import plan_stop
from ssp_mmc.report.forecast_view import forecast_section, steps_gain, steps_offer
from ssp_mmc.report.page import as_text
from ssp_mmc.report.plan_view import plan_sections

PRIVATE_WORDS = re.compile(r"\b(we|our|models?|votes?|policy)\b|[+-]\d+(\.\d+)?%", re.IGNORECASE)


def policies(sample, **settings):
    view = sample.view()
    preset = view.presets[0]
    return policies_of(view, replace(preset, settings=replace(preset.settings, **settings)))


def page(sample, **settings):
    section = forecast_section(policies(sample, **settings), None, fewer_steps=False)
    return as_text([replace(section, details=None)])


@pytest.fixture
def studied(sample):
    sample.add_studied(400)
    sample.switch_on()
    return sample


def test_the_cards_mastered_follow_the_target_under_the_default_goal(studied):
    far, near = (policies(studied, target_stability=days).with_present_steps for days in (365, 100))
    assert near.chosen == far.chosen
    assert near.forecast.mastery_after.in_a_year > far.forecast.mastery_after.in_a_year
    assert near.forecast.mastery_after.half_after < far.forecast.mastery_after.half_after
    assert page(studied, target_stability=100) != page(studied)


def test_the_target_goal_shows_what_it_buys(studied):
    assert page(studied, goal="target").startswith("You would master about")


def test_typed_costs_steer_the_policy_and_the_measured_minutes_stay(studied):
    usual = policies(studied).with_present_steps.forecast
    typed = policies(studied, success_cost=3, failure_cost=60).with_present_steps.forecast
    assert typed.now == usual.now
    assert typed.after.pass_rate > usual.after.pass_rate
    assert typed.mastery_after != usual.mastery_after


@pytest.mark.parametrize(
    "settings",
    [{}, {"balance": -1}, {"goal": "target"}, {"retention_ceiling": 0.75}, {"minutes_per_day": 9}],
)
def test_outside_details_a_forecast_has_no_private_words(studied, settings):
    assert not PRIVATE_WORDS.search(page(studied, **settings))


def test_an_empty_collection_gets_no_figures(sample):
    assert page(sample).startswith("There is no review history")
    assert not re.search(r"\d", page(sample))


def test_fewer_steps_that_would_not_pay_are_not_offered(studied):
    found = policies(studied)
    assert "would save about" in steps_gain(found)
    losing = replace(found.with_fewer_steps.choice, merit=0.0)
    found = found._replace(with_fewer_steps=replace(found.with_fewer_steps, choice=losing))
    assert steps_offer(found, studied.view().presets[0]) is None
    assert "steps" not in " ".join(forecast_section(found, None, fewer_steps=False).paragraphs)


@pytest.mark.parametrize(("fsrs", "name"), [(True, "FSRS"), (False, "SM-2")])
def test_the_comparison_answers_once_against_the_users_own_scheduler(tmp_path, capsys, fsrs, name):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    sample.add_studied(300)
    assert main(["compare", str(sample.close()), "--keeps-up"]) == 0
    in_view, folded = capsys.readouterr().out.split("More schedulers")
    assert re.match(rf"To remember as much, SSP-MMC takes \d+% less time than {name}\n", in_view)
    assert all(own in in_view for own in ("SM-2", "FSRS", "5 years"))
    assert ("Leitner" in in_view, "Leitner" in folded) == (False, True)
    assert not PRIVATE_WORDS.search(in_view)


@pytest.mark.parametrize("make_plan", [plan_stop, plan_last_rollback])
def test_a_preview_has_card_text_the_future_tense_and_ankis_counts(studied, make_plan):
    studied.add_studied(50, seed=1, did=studied.add_deck("Off"), due=0)
    studied.delay(9)
    before = studied.due_today()
    plan = make_plan(studied.view())
    text = as_text(plan_sections(plan))
    studied.apply(plan)
    assert f"{studied.due_today()} reviews due today in place of {before}" in text
    assert ("cid:" in text, "card 15" in text) == (False, True)
    assert ("will be switched off" in text) == (make_plan is plan_stop)
