"""What Results says that we caused, held against the same life without us."""

import numpy as np
import pytest

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.effect import total_effect
from ssp_mmc.operations.results import summarize_results
from ssp_mmc.report.page import as_text
from ssp_mmc.report.results_view import results_sections
from ssp_mmc.results.effect import Verdict
from twins import Person, as_in_their_log, live, twins_of, with_a_past

pytestmark = pytest.mark.every_model

DAYS = 42


def everything(_day, _deck):
    return np.inf


def page(sample):
    return as_text(results_sections(summarize_results(sample.view())))


def the_student(request):
    return as_in_their_log(request.getfixturevalue("student")())


def a_beginner(request):
    sample = request.getfixturevalue("sample")
    sample.add_new(1500)
    return Person(sample, everything)


def an_sm2_user(request):
    sample = SampleCollection(request.getfixturevalue("real")("two-buttons", fsrs=False))
    return with_a_past(Person(sample, everything), new_cards=1500)


def halves_their_effort(request):
    """Has kept up every day, and from now on stops after half of the time that this took."""
    sample = SampleCollection(request.getfixturevalue("real")("programming"))
    with_a_past(Person(sample, everything), new_cards=1500)
    month_ms = 1000 * (sample.col.sched.day_cutoff - 31 * 86_400)
    minutes = sample.col.db.scalar(
        "select sum(time) / 30 / 60000.0 from revlog where id > ?", month_ms
    )
    return Person(sample, lambda _day, _deck: minutes / 2)


def clears_a_backlog(request):
    sample = SampleCollection(request.getfixturevalue("real")("four-months"))
    with_a_past(Person(sample, everything), new_cards=1500)
    for _ in range(45):
        sample.pass_a_day()
    return Person(sample, lambda _day, _deck: 35)


def estimate_and_truth(request, tmp_path, person, seed):
    start, minutes_for = person(request)
    twin = twins_of(start, tmp_path)
    without = twin("without", seed)
    minutes = live(without, minutes_for, DAYS)[0].minutes
    life = twin("with", seed)
    life.sample.switch_on_as_recommended()
    saved = 1 - live(life, minutes_for, DAYS)[0].minutes / minutes

    known, known_without = (
        sum(r for r, _learner in own.memory().values()) for own in (life, without)
    )
    return total_effect(life.sample.view()), saved, known - known_without


def is_in_the_stated_range(request, folder, person):
    folder.mkdir()
    effect, saved, more_known = estimate_and_truth(request, folder, person, seed=2)
    time = effect.time_saved
    known = effect.more_known
    print(
        f"{person.__name__}: {effect.verdict}; time {saved:.1%}, stated {time.share:.1%} "
        f"({time.low:.1%} to {time.high:.1%}); cards {more_known:.0f}, stated {known.value:.0f} "
        f"({known.low:.0f} to {known.high:.0f})"
    )
    assert time.high - time.low < 0.15
    holds_for_cards = not effect.is_time_the_limit or known.low <= more_known <= known.high
    return time.low <= saved <= time.high and holds_for_cards


@pytest.mark.slow
def test_the_true_difference_lies_in_the_stated_range_for_four_people_in_five(request, tmp_path):
    people = [the_student, a_beginner, an_sm2_user, halves_their_effort, clears_a_backlog]
    assert sum(is_in_the_stated_range(request, tmp_path / own.__name__, own) for own in people) >= 4


def test_a_beginner_gets_a_figure_in_the_first_week(sample):
    sample.add_new(200)
    sample.switch_on_as_recommended()
    assert "after your first day" in page(sample)
    live(Life(sample), everything, 6)
    assert total_effect(sample.view()).verdict == Verdict.LESS_TIME
    assert "SSP-MMC has saved you about" in page(sample)


@pytest.mark.parametrize("fsrs", [True, False])
def test_a_life_on_ankis_own_intervals_is_never_credited(tmp_path, monkeypatch, fsrs):
    """The add-on is on, but all answers are given elsewhere, and the user halves their effort."""
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    sample.add_studied(300)
    sample.add_new(100)
    sample.switch_on(balance=-0.5)
    monkeypatch.setattr(AnswerButtons, "_intervals", lambda *_arguments: None)
    live(Life(sample), lambda _day, _deck: 3, 14)
    effect = total_effect(sample.view())
    assert (effect.verdict, effect.time_saved) == (Verdict.NO_CHANGE, (0, 0, 0))


def test_a_preset_that_keeps_ankis_intervals_is_never_credited(sample):
    sample.add_studied(300)
    sample.col.db.execute("update revlog set ease = 2 where ease = 1")
    sample.switch_on()
    sample.reschedule()
    live(Life(sample), lambda _day, _deck: 1, 4)
    assert total_effect(sample.view()).verdict == Verdict.NO_CHANGE
    assert "has not changed your study" in page(sample)


def test_a_pass_rate_that_falls_through_a_backlog_is_put_down_to_it(sample):
    sample.add_studied(600)
    life = Life(sample)
    live(life, everything, 14)
    sample.switch_on()
    for _ in range(20):
        sample.pass_a_day()
    life.chance = lambda recall, _difficulty: recall**2
    live(life, everything, 4)
    assert "reviews were overdue" in page(sample)
    assert "Catch up" in page(sample)
