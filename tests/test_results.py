"""What the add-on reports about itself, and how it checks itself."""

import json
import shutil
from datetime import timedelta

import numpy as np
import pytest

from living import Life
from sample_collection import Row, SampleCollection, learned
from ssp_mmc.cli.main import main
from ssp_mmc.memory.model import GOOD
from ssp_mmc.memory.revlog import DAY_SECONDS
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.results import (
    changes_to_fall_back,
    changes_to_restore_steps,
    new_shortfalls,
    summarize_results,
)
from ssp_mmc.operations.solve import intervals_of, policy_of
from ssp_mmc.report.page import as_text
from ssp_mmc.report.results_view import results_sections, shortfall_message
from ssp_mmc.schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_FROM
from ssp_mmc.storage.folder import folder_of

pytestmark = pytest.mark.every_model


def forgets_hard_cards_faster(recall, difficulty):
    return np.where(difficulty > 5, recall**2.5, recall)


def live(sample, days, seed=0, **options):
    """Returns each day's answers, and whether the check fired on any day."""
    life = Life(sample, seed, **options)
    has_fired = False
    answers = []
    for _ in range(days):
        life.answers = []
        life.study([1])
        answers.append(life.answers)
        life.sleep()
        has_fired |= bool(new_shortfalls(sample.view()))
    return answers, has_fired


@pytest.fixture
def learner(sample):
    sample.add_studied(400)
    sample.add_new(300)
    sample.options(new={"perDay": 3})
    sample.switch_on()
    return sample


def results_by_command(sample, capsys, *flags):
    assert main(["results", str(sample.close()), "--json", *map(str, flags)]) == 0
    sample.reopen()
    return json.loads(capsys.readouterr().out)


def test_the_measured_figures_equal_the_logs(learner, capsys):
    days, has_fired = live(learner, 60)
    learner.col.remove_cards_and_orphaned_notes(learner.col.find_cards("rated:9")[:5])
    shown = results_by_command(learner, capsys)
    grade, taken_ms, is_review = np.concatenate([day for day in days if day]).T
    assert shown["since"] == pytest.approx(
        {
            "days": 60,
            "minutes_per_day": taken_ms.sum() / 60_000 / 60,
            "reviews_per_day": is_review.sum() / 60,
            "pass_rate": (grade[is_review > 0] > 1).mean(),
            "new_per_day": 3,
        }
    )
    morning_ms = 1000 * (learner.col.sched.day_cutoff - DAY_SECONDS)
    edges = (morning_ms - 1000 * DAY_SECONDS * back for back in (120, 60))
    logged = learner.col.db.scalar("select sum(time) from revlog where id >= ? and id < ?", *edges)
    assert shown["before"]["minutes_per_day"] == pytest.approx(logged / 60_000 / 60)
    assert shown["forecast"]["minutes"] > 0
    assert (
        shown["time_change"]["low"] < shown["time_change"]["share"] < shown["time_change"]["high"]
    )
    assert not has_fired


def test_faster_forgetting_fires_the_check_and_we_fall_back(learner):
    def longer_than_fsrs():
        view = learner.view()
        own = intervals_of(view, view.all_cards.groups[0])
        model = own.policy.problem.fsrs
        is_good = own.group.histories.last(own.group.histories.grade) == GOOD
        fsrs = np.maximum(np.rint(model.days_until(own.group.state(model), 0.9)), 1)
        return (own.interval > fsrs)[is_good & (own.time_factor < SLOW_FROM)].sum()

    assert longer_than_fsrs()
    model = policy_of(learner.view(), learner.view().presets[0]).problem.other_models
    assert live(learner, 60, chance=forgets_hard_cards_faster)[1]
    found = new_shortfalls(learner.view())
    assert "where we predicted" in shortfall_message(*found[0])
    save_settings(learner.col, changes_to_fall_back(learner.view().presets, found))
    assert HARD_CARDS in learner.settings().fallbacks
    policy = policy_of(learner.view(), learner.view().presets[0])
    assert policy.problem.other_models != model
    assert policy.scheduler.is_ankis or not longer_than_fsrs()
    assert "fell short" in as_text(results_sections(summarize_results(learner.view())))


@pytest.mark.slow
def test_the_check_seldom_fires_for_a_learner_who_matches_the_model(learner, tmp_path):
    learner.switch_on(former_steps=learner.view().presets[0].steps)
    learner.close()
    fired = 0
    for seed in range(1, 21):
        path = shutil.copy(learner.path, tmp_path / f"{seed}.anki2")
        shutil.copytree(folder_of(learner.path), folder_of(path))
        fired += live(SampleCollection(path), 60, seed)[1]
    print(f"Fired in {fired} of 20 runs")
    assert fired <= 1


def test_after_fewer_steps_fail_we_offer_to_put_them_back(sample):
    sample.add_studied(150)
    sample.switch_on(former_steps=sample.view().presets[0].steps)
    sample.add_days_of_poor_first_reviews()
    found = new_shortfalls(sample.view())
    assert [check.kind for _preset, check in found] == [FEWER_STEPS]
    save_settings(sample.col, changes_to_fall_back(sample.view().presets, found))
    assert sample.view().presets[0].steps.learning == (1,)
    save_settings(sample.col, changes_to_restore_steps(sample.view().presets))
    assert sample.view().presets[0].steps.learning == (1, 10)


def add_days(sample, days, *, reviews, new):
    rng = np.random.default_rng(0)
    for day in days:
        sample.add_many([([Row(900), Row(day)], {})] * int(rng.poisson(reviews)))
        sample.add_many([(learned(day), {})] * new)


@pytest.mark.parametrize(
    ("reviews", "new", "verdict"),
    [(30, 20, "too_early"), (30, 0, "too_early"), (20, 40, "less_time"), (45, 0, "more_time")],
)
def test_the_verdict_allows_for_new_cards_and_for_chance(sample, reviews, new, verdict):
    add_days(sample, range(31, 61), reviews=30, new=20)
    add_days(sample, range(1, 31), reviews=reviews, new=new)
    view = sample.view()
    assert summarize_results(view, view.clock.date - timedelta(30)).overall.verdict == verdict


def test_the_first_forecast_stays_after_the_first_day(learner):
    learner.switch_on(balance=0.5)
    first = learner.settings().first_forecast
    assert first.minutes[-1] > first.minutes_as_before[-1]
    learner.pass_a_day()
    learner.switch_on(balance=-0.5)
    assert learner.settings().first_forecast.minutes == first.minutes


@pytest.mark.parametrize("cards", [0, 150])
def test_the_command_works_on_any_collection(sample, capsys, tmp_path, cards):
    sample.add_new(3)
    if cards:
        sample.add_studied(cards)
    shown = results_by_command(sample, capsys, "--html", tmp_path / "results.html")
    assert shown["since"]["days"] == 30
    assert (shown["since"]["pass_rate"] is None) == (not cards)
    assert "Minutes a day" in (tmp_path / "results.html").read_text("utf-8")
    today = results_by_command(sample, capsys, "--since", sample.view().clock.date)
    assert (today["verdict"], today["since"]["minutes_per_day"]) == ("too_early", None)
    assert main(["results", str(sample.close()), "--since", "2999-01-01"]) == 1
    assert "first day" in capsys.readouterr().err
