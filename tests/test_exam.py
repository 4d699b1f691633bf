"""Studying for an exam through a session deck."""

import time
from datetime import date, timedelta

import numpy as np
import pytest
from anki.decks import FilteredDeckConfig

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.anki_io.searches import deck_search
from ssp_mmc.anki_io.session_decks import cards_in, session_decks
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.errors import UserError
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.operations.backlog import plan_break
from ssp_mmc.operations.ended_exams import ended_exams, forget_ended_exam, summary_of
from ssp_mmc.operations.exam import plan_exam_upgrade, start_exam_session, status_of, tidy_exams
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.report.exam_view import ended_exam_line, exam_advice, exam_line
from ssp_mmc.research.comparison import compare_for_exam
from ssp_mmc.simulation.cards import SimulatedCards
from ssp_mmc.simulation.world import DailyLimits, World

CARDIO = "deck:Step1::Cardio"
MISSED = {3, 4, 11}
WORLD = World(
    graded_learner(), SimulatedCards.of_new(2000, per_day=25), 120, DailyLimits(minutes=25)
)


@pytest.fixture
def deck(sample):
    made = sample.col.decks.id("Anatomy")
    sample.add_studied(300, did=made)
    sample.col.set_deck(sample.add_new(60), made)
    sample.switch_on()
    return made


def set_exam(sample, days=20, minutes=10, search="deck:Anatomy"):
    return sample.apply(sample.plan_exam(days, minutes, search))


def forecast_of(plan):
    (forecast,) = plan.exams.values()
    return forecast


def in_session(sample):
    return set(cards_in(sample.col, session_decks(sample.col)))


def test_forgets_less_than_the_alternatives_within_the_limit():
    comparison = compare_for_exam(Problem(WORLD.learner), WORLD)
    forgotten = {key: 1 - outcome.final_recall for key, outcome in comparison.outcomes.items()}
    assert forgotten["ssp-mmc"] < min(0.5 * forgotten["fsrs"], 0.9 * forgotten["final-pass"])
    assert comparison.figures("ssp-mmc")["peak_minutes"] <= 25


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"days": -1}, "in the past"),
        ({"days": 5000}, "two years"),
        ({"minutes": 0}, "Minutes a day"),
        ({"search": "tag:absent"}, "finds no cards"),
    ],
)
def test_bad_exams_get_one_line(sample, deck, options, cause):
    with pytest.raises(UserError, match=cause):
        set_exam(sample, **options)


def test_no_date_moves_and_what_is_left_goes_home_unchanged(sample, deck):
    before = sample.cards()
    set_exam(sample)
    assert sample.cards() == before
    sample.start_session()
    assert sample.col.decks.name(sample.col.decks.selected()) == "Exam: Anatomy"
    assert len(in_session(sample)) > 20
    tidy_exams(sample.col)
    assert in_session(sample)
    sample.pass_a_day()
    tidy_exams(sample.col)
    assert sample.cards() == before


def test_a_session_is_one_undo_step_and_ends_with_its_exam(sample, deck):
    before = sample.cards()
    set_exam(sample)
    sample.start_session()
    sample.col.undo()
    assert (sample.cards(), session_decks(sample.col)) == (before, [])
    sample.start_session()
    sample.roll_back()
    assert (sample.cards(), session_decks(sample.col)) == (before, [])


def test_a_session_respects_suspension_burial_siblings_and_other_filtered_decks(sample, deck):
    sample.options(rev={"bury": True})
    set_exam(sample, days=3, minutes=60)
    sample.start_session()
    picked = sorted(in_session(sample))
    sample.col.undo()
    sample.col.sched.suspend_cards(picked[:5])
    sample.col.sched.bury_cards(picked[5:10])
    own = sample.col.sched.get_or_create_filtered_deck(0)
    del own.config.search_terms[1:]
    own.config.search_terms[0].search = f"cid:{','.join(map(str, picked[10:15]))}"
    own_deck = sample.col.sched.add_or_update_filtered_deck(own).id
    sample.start_session()
    cards = in_session(sample)
    assert not cards & set(picked[:15])
    assert len(sample.col.decks.cids(own_deck)) == 5
    assert len({sample.col.get_card(card).nid for card in cards}) == len(cards) > 50


def test_answers_are_real_reviews_and_use_up_the_day(sample, deck):
    set_exam(sample, minutes=5)
    life = Life(sample)
    sample.start_session()
    answered = np.sort(list(in_session(sample)))
    assert life.study() == pytest.approx(5, rel=0.35)
    recent = int(time.time() - 600) * 1000
    assert not sample.col.db.scalar(
        "select count() from revlog where id > ? and type = 3 and factor = 0", recent
    )
    assert plan_reschedule(sample.view(), answered).is_empty
    assert sample.exam_status().minutes_left < 2


def test_the_maximum_interval_holds(sample, deck):
    sample.options(rev={"maxIvl": 30})
    sample.switch_on()
    set_exam(sample, days=180)
    sample.start_session()
    Life(sample).study()
    assert sample.col.find_cards("rated:1")
    assert not sample.col.find_cards("rated:1 prop:due>30")


def test_an_exam_follows_a_renamed_deck(sample, deck):
    set_exam(sample)
    recall = sample.exam_status().recall_by_model
    sample.col.decks.rename(deck, 'Year 2::"Bones" (*)')
    status = sample.exam_status()
    assert (status.title, status.recall_by_model) == ('Year 2::"Bones" (*)', recall)


def test_the_morning_of_the_exam_has_a_last_session_and_the_next_day_none(sample, deck):
    set_exam(sample, days=0)
    assert sample.start_session()
    sample.pass_a_day()
    tidy_exams(sample.col)
    assert (sample.view().presets.exams, session_decks(sample.col)) == ([], [])


def test_an_exam_that_has_ended_is_summed_up_until_the_user_closes_that(sample, deck):
    set_exam(sample, days=0)
    sample.pass_a_day()
    tidy_exams(sample.col)
    (exam,) = ended_exams(sample.view())
    summary = summary_of(sample.view(), exam)
    assert summary.recall == pytest.approx(Life(sample).recall("deck:Anatomy"))
    assert (summary.cards, summary.due) == (360, sample.due_today())
    line = ended_exam_line(summary, catch_up=print, close=print)
    assert [button.label for button in line.buttons] == ["Catch up", "Close"]
    forget_ended_exam(sample.view().folder, exam)
    assert not ended_exams(sample.view())


@pytest.mark.parametrize("break_comes_first", [True, False])
def test_no_study_is_planned_inside_a_break_and_the_promise_allows_for_it(
    sample, deck, break_comes_first
):
    without_break = forecast_of(sample.plan_exam(14, 3, "deck:Anatomy")).recall
    today = sample.view().clock.date
    steps = [
        lambda: set_exam(sample, days=14, minutes=3),
        lambda: sample.apply(
            plan_break(sample.view(), "", first=today + timedelta(2), last=today + timedelta(10))
        ),
    ]
    for step in reversed(steps) if break_comes_first else steps:
        step()
    forecast = forecast_of(sample.plan_exam(14, 3, "deck:Anatomy"))
    assert (forecast.minutes > 0).tolist() == [True] * 2 + [False] * 9 + [True] * 3
    promised = sample.view().presets.exams[0].promise.recall
    assert promised == pytest.approx(forecast.recall, abs=0.001)
    assert promised < without_break - 0.02


def test_someone_who_is_behind_is_offered_the_minutes_that_mend_it(sample, deck):
    promised = forecast_of(set_exam(sample, days=12, minutes=4)).recall
    for _ in range(5):
        sample.pass_a_day()
    status = sample.exam_status()
    line = exam_line(status, study=print, mend=print)
    assert "Behind" in line.title
    assert line.buttons[-1].label == f"Plan {status.mending.minutes} min a day"
    assert 4 < status.mending.minutes <= 10
    set_exam(sample, days=7, minutes=status.mending.minutes)
    mended = sample.exam_status()
    assert not mended.is_behind
    assert mended.recall_by_model[0] > promised - 0.01


def test_with_fsrs_off_a_rebuild_on_a_phone_takes_due_cards(sample, deck):
    sample.col.set_config("fsrs", False)
    sample.col.sched.set_due_date(sample.col.find_cards("is:review")[:80], "0")
    set_exam(sample, minutes=5)
    sample.start_session()
    (session,) = session_decks(sample.col)
    # AnkiDroid's backend lacks the order by relative overdueness, so the deck must not ask for it.
    orders = {order for _search, _limit, order in sample.col.decks.get(session.id)["terms"]}
    assert orders == {FilteredDeckConfig.SearchTerm.DUE}
    sample.col.sched.rebuild_filtered_deck(session.id)
    reviews = in_session(sample) - set(sample.col.find_cards("is:new"))
    assert reviews and all(sample.due(card) <= 0 for card in reviews)


def test_two_exams_on_the_same_cards_share_the_day(sample, deck):
    set_exam(sample, days=5, minutes=5)
    set_exam(sample, days=9, minutes=5, search="")
    first, second = sample.view().presets.exams
    for exam in (first, second):
        start_exam_session(sample.view(), exam)
    one, other = (set(sample.col.decks.cids(own.id)) for own in session_decks(sample.col))
    assert one and other and not one & other
    Life(sample).study()
    assert status_of(sample.view(), second).minutes_left < 2


@pytest.mark.parametrize("search", ["deck:Anatomy", "-tag:absent", ""])
def test_a_rebuild_on_a_phone_finds_the_weakest_cards(sample, deck, search):
    set_exam(sample, minutes=5, search=search)
    life = Life(sample)
    sample.start_session()
    life.study()
    life.sleep()
    recall = {card: value for card, (value, _learner) in life.memory("is:review").items()}
    sample.col.sched.rebuild_filtered_deck(session_decks(sample.col)[0].id)
    reviews = [recall[card] for card in in_session(sample) if card in recall]
    assert 10 < len(reviews) < len(in_session(sample)) < 80
    assert np.mean(reviews) < np.mean(list(recall.values()))


@pytest.mark.every_model
@pytest.mark.parametrize("days", [30, 7, 1])
def test_the_advice_is_the_planners_own_figure(real, days):
    sample = SampleCollection(real("long"))
    sample.switch_on()
    short = forecast_of(sample.plan_exam(days, minutes=1))
    assert f"about {short.minutes_needed} minutes" in exam_advice(short)[0]
    enough = forecast_of(sample.plan_exam(days, short.minutes_needed))
    assert 0.9 <= enough.recall < 0.91
    assert exam_advice(enough) == []
    assert enough.recall > enough.recall_without_plan


def test_an_exam_of_release_1_goes_on_and_its_cards_return_without_a_surge(release_1):
    for config in release_1.col.decks.all_config():
        for exam in config["sspMmc"].get("exams", ()):
            exam["date"] = str(date.today() + timedelta(20))
        release_1.col.decks.update_config(config)
    view = release_1.view()
    plan = release_1.apply(plan_exam_upgrade(view, view.presets.exams[0]), automatic=True)
    assert len(plan.moves)
    assert (plan.due_after <= plan.due_before + 5).all()
    assert release_1.view().presets.exams[0].promise
    assert release_1.start_session()


def with_two_new_cards_a_day(col):
    col.decks.save(col.decks.by_name("Step1::Cardio") | {"newLimit": 2})


def with_no_new_cards_in_the_subdeck(col):
    preset = col.decks.add_config("None", col.decks.config_dict_for_deck_id(col.decks.id("Step1")))
    preset["new"]["perDay"] = 0
    col.decks.update_config(preset)
    col.decks.save(col.decks.by_name("Step1::Cardio") | {"conf": preset["id"]})


def with_all_dates_set_by_hand(col):
    col.sched.set_due_date(col.find_cards(f"{CARDIO} is:review -is:suspended"), "40-90")


@pytest.mark.slow
@pytest.mark.every_model
@pytest.mark.parametrize(
    ("search", "prepare"),
    [
        (CARDIO, None),
        (CARDIO, with_two_new_cards_a_day),
        (CARDIO, with_no_new_cards_in_the_subdeck),
        (CARDIO, with_all_dates_set_by_hand),
        ("tag:HighYield", None),
    ],
)
def test_the_student_gets_what_was_promised_with_missed_days(student, search, prepare):
    sample = student()
    if prepare:
        prepare(sample.col)
    sample.switch_on()
    check_promise(sample, days=30, minutes=45, search=search)


def test_a_small_deck_gets_what_was_promised_with_missed_days(sample, deck):
    check_promise(sample, days=16, minutes=10, search="deck:Anatomy")


@pytest.mark.slow
@pytest.mark.every_model
def test_a_month_of_rebuilding_on_a_phone_gets_most_of_the_gain(student):
    sample = student()
    sample.switch_on()
    life = Life(sample)
    promised = forecast_of(set_exam(sample, 30, 45, CARDIO))
    sample.start_session()
    (session,) = session_decks(sample.col)
    for _ in range(30):
        life.study([session.id], CARDIO, minutes=45)
        life.sleep()
        sample.col.sched.rebuild_filtered_deck(session.id)
    achieved = life.recall(CARDIO)
    without = promised.recall_without_plan
    print(f"Promised {promised.recall:.3f}, by phone {achieved:.3f}, without {without:.3f}")
    assert achieved - without > 0.75 * (promised.recall - without)


def check_promise(sample, *, days, minutes, search):
    life = Life(sample)
    promised = forecast_of(set_exam(sample, days, minutes, search))
    for day in range(days):
        if day == max(MISSED) + 1:
            forecast = sample.exam_status().recall_by_model[0]
        tidy_exams(sample.col)
        if day not in MISSED and sample.start_session():
            life.study(search=search)
        life.sleep()
    achieved = life.recall(search)
    print(f"Promised {promised.recall:.3f}, forecast {forecast:.3f}, achieved {achieved:.3f}")
    assert achieved == pytest.approx(forecast, abs=0.02)
    assert achieved > promised.recall_without_plan


@pytest.mark.every_model
@pytest.mark.parametrize("uses_the_button", [True, False])
def test_a_student_who_ignores_the_button_is_told_within_three_days(student, uses_the_button):
    sample = student()
    sample.switch_on()
    life = Life(sample)
    set_exam(sample, 30, 45, CARDIO)
    for _ in range(3):
        if uses_the_button:
            assert not sample.exam_status().is_behind
            sample.start_session()
        life.study(None if uses_the_button else [sample.col.decks.id("Step1")], "deck:Step1")
        life.sleep()
    assert sample.exam_status().is_behind != uses_the_button


@pytest.mark.parametrize("name", ["current", "filtered"])
def test_a_deck_with_a_name_that_anki_reserves_gives_its_own_cards(sample, deck, name):
    own = sample.add_studied(20, did=sample.col.decks.id("Renamed later"))
    set_exam(sample, search='"deck:Renamed later"')
    sample.col.decks.rename(sample.col.decks.id("Renamed later"), name)
    sample.col.decks.select(deck)
    assert sorted(sample.col.find_cards(deck_search(sample.col, name))) == own
    sample.start_session()
    assert set() < in_session(sample) <= set(own)
    assert sample.exam_status().title == name
