"""What the add-on reports about itself, and how it checks itself."""

import json
import shutil

import numpy as np
import pytest

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.cli.main import main
from ssp_mmc.memory.grades import GOOD
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.memory.revlog import DAY_SECONDS
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.configure import check_settings
from ssp_mmc.operations.results import summarize_results
from ssp_mmc.operations.self_check import (
    changes_to_follow_checks,
    changes_to_restore_steps,
    check_predictions,
)
from ssp_mmc.operations.solve import intervals_of, policies_of, policy_of
from ssp_mmc.report.check_view import shortfall_message
from ssp_mmc.report.page import as_text
from ssp_mmc.report.results_view import results_sections
from ssp_mmc.schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_FROM
from ssp_mmc.storage.folder import folder_of

pytestmark = pytest.mark.every_model


def forgets_hard_cards_faster(recall, difficulty):
    return np.where(difficulty > 5, recall**2.5, recall)


def live(sample, days, seed=0, **options):
    """Returns each day's answers, and the fallbacks that began or ended, by day.

    As in Anki, each day begins with any refit that is due, and then with the check.
    """
    life = Life(sample, seed, **options)
    answers = []
    changes = {}
    for day in range(days):
        life.answers = []
        life.study([1])
        answers.append(life.answers)
        life.sleep()
        view = sample.view()
        policy_of(view, view.presets[0])
        view.store.save()
        if found := check_predictions(view):
            changes[day + 1] = found
            check_and_save(sample, changes_to_follow_checks(view.presets, found))
    return answers, changes


def check_and_save(sample, changes):
    save_settings(sample.col, check_settings(sample.col, changes).changes)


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
    days, fallbacks = live(learner, 20)
    learner.col.remove_cards_and_orphaned_notes(learner.col.find_cards("rated:9")[:5])
    shown = results_by_command(learner, capsys)
    grade, taken_ms, is_review = np.concatenate([day for day in days if day]).T
    assert shown["since"] == pytest.approx(
        {
            "days": 20,
            "minutes_per_day": taken_ms.sum() / 60_000 / 20,
            "reviews_per_day": is_review.sum() / 20,
            "pass_rate": (grade[is_review > 0] > 1).mean(),
            "new_per_day": 3,
        }
    )
    morning_ms = 1000 * (learner.col.sched.day_cutoff - DAY_SECONDS)
    edges = (morning_ms - 1000 * DAY_SECONDS * back for back in (40, 20))
    logged = learner.col.db.scalar("select sum(time) from revlog where id >= ? and id < ?", *edges)
    assert shown["before"]["minutes_per_day"] == pytest.approx(logged / 60_000 / 20)
    assert shown["forecast"]["minutes"] > 0
    assert (
        shown["time_change"]["low"] < shown["time_change"]["share"] < shown["time_change"]["high"]
    )
    assert shown["saved"]["time"]["share"] == -shown["time_change"]["share"]
    assert (shown["trial"], fallbacks) == (None, {})


def test_faster_forgetting_fires_the_check_and_we_fall_back(learner):
    def longer_than_fsrs():
        view = learner.view()
        own = intervals_of(view, view.all_cards.groups[0])
        model = own.policy.problem.fsrs
        is_good = own.group.histories.last(own.group.histories.grade) == GOOD
        fsrs = np.maximum(np.rint(model.days_until(own.group.state(model), 0.9)), 1)
        return (own.interval > fsrs)[is_good & (own.time_factor < SLOW_FROM)].sum()

    assert longer_than_fsrs()
    _answers, changes = live(learner, 30, chance=forgets_hard_cards_faster)
    preset, check, begins = changes[min(changes)][0]
    assert begins
    assert "was expected" in shortfall_message(preset, check)
    assert HARD_CARDS in learner.settings().fallbacks
    assert (
        policy_of(learner.view(), learner.view().presets[0]).scheduler.is_ankis
        or not longer_than_fsrs()
    )
    assert "than expected" in as_text(results_sections(summarize_results(learner.view())))


def test_a_fallback_ends_when_later_answers_clear_it(learner):
    learner.switch_on(fallbacks=(HARD_CARDS,))
    _answers, changes = live(learner, 45, chance=lambda recall, _difficulty: recall**0.7)
    assert [[own.begins for own in found] for found in changes.values()] == [[False]]
    assert min(changes) >= 14
    assert not learner.settings().fallbacks


def test_a_refit_does_not_change_what_was_predicted(learner):
    def checks():
        return summarize_results(learner.view()).presets[0].checks

    life = Life(learner, chance=forgets_hard_cards_faster)
    for _ in range(20):
        life.study([1])
        life.sleep()
    before = checks()
    learner.options(fsrsParams6=[0.1, 0.2, 0.3, 1, *DEFAULT_PARAMETERS[4:]])
    learner.switch_on(balance=0.1)
    AnswerButtons.ready_made(learner.view())
    assert before
    assert [own.predicted for own in checks()] == pytest.approx(
        [own.predicted for own in before], abs=0.005
    )


def test_looking_at_results_does_not_make_an_outdated_policy_count_as_current(learner):
    learner.add_studied(100, seed=1)
    view = learner.view()
    outdated = view.store.policies(view.presets[0], None)
    assert policies_of(view, view.presets[0]) is not outdated


def test_deleting_a_deck_leaves_the_past_as_it_was(learner):
    def before():
        return summarize_results(learner.view()).overall.before.minutes.sum()

    finished = learner.add_deck("Finished")
    learner.add_studied(200, seed=1, did=finished)
    learner.add_studied(20, seed=2, did=learner.add_deck("Left off"))
    for _ in range(10):
        learner.pass_a_day()
    minutes = before()
    learner.col.decks.remove([finished])
    assert before() == pytest.approx(minutes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 111))
def test_the_check_fires_within_a_month_for_a_fast_forgetter(learner, seed):
    learner.switch_on(former_steps=learner.view().presets[0].steps)
    _answers, changes = live(learner, 30, seed, chance=forgets_hard_cards_faster)
    print(f"Fired on day {min(changes, default=None)}")
    assert changes


@pytest.mark.slow
def test_the_check_seldom_fires_for_a_learner_who_matches_the_model(learner, tmp_path):
    learner.switch_on(former_steps=learner.view().presets[0].steps)
    learner.close()
    fired = 0
    for seed in range(101, 121):
        path = shutil.copy(learner.path, tmp_path / f"{seed}.anki2")
        shutil.copytree(folder_of(learner.path), folder_of(path))
        fired += bool(live(SampleCollection(path), 60, seed)[1])
    print(f"Fired in {fired} of 20 runs")
    assert fired <= 1


def test_after_fewer_steps_fail_we_offer_to_put_them_back(sample):
    sample.add_studied(150)
    sample.switch_on(former_steps=sample.view().presets[0].steps)
    sample.add_days_of_poor_first_reviews()
    found = check_predictions(sample.view())
    assert [own.check.kind for own in found] == [FEWER_STEPS]
    save_settings(sample.col, changes_to_follow_checks(sample.view().presets, found))
    assert sample.view().presets[0].steps.learning == (1,)
    save_settings(sample.col, changes_to_restore_steps(sample.view().presets))
    assert sample.view().presets[0].steps.learning == (1, 10)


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
    assert (shown["verdict"], shown["time_change"], shown["saved"]) == ("too_early", None, None)
    assert (shown["since"]["pass_rate"] is None) == (not cards)
    assert ("Minutes a day" if cards else "after your first day") in (
        tmp_path / "results.html"
    ).read_text("utf-8")
    today = results_by_command(sample, capsys, "--since", sample.view().clock.date)
    assert (today["verdict"], today["since"]["minutes_per_day"]) == ("too_early", None)
    assert main(["results", str(sample.close()), "--since", "2999-01-01"]) == 1
    assert "first day" in capsys.readouterr().err
