from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from shelf import Shelf
from ssp_mmc.collection.answering import Answering
from ssp_mmc.collection.configuring import add_exam
from ssp_mmc.collection.exams import plan_for_exam
from ssp_mmc.collection.states import card_states
from ssp_mmc.collection.study import Study
from ssp_mmc.collection.upkeep import plan_exam_today
from ssp_mmc.collection.writing import apply_plan
from ssp_mmc.errors import UserError
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.planning.exam import plan_exam
from ssp_mmc.planning.plan import Skip
from ssp_mmc.planning.problem import Problem
from ssp_mmc.planning.settings import Exam
from ssp_mmc.report.comparison import compare_for_exam
from ssp_mmc.simulation.deck import Deck
from ssp_mmc.simulation.simulator import Limits, World

WORLD = World(graded_learner(), Deck.of_new(2000, 25), 120, Limits(25))


def exam_in(shelf, days, minutes=6, search=""):
    return Exam(search, str(shelf.study().clock.date + timedelta(days)), minutes)


def test_forgets_less_than_the_alternatives_within_the_limit():
    comparison = compare_for_exam(Problem(WORLD.learner), WORLD)
    forgotten = {key: 1 - outcome.final_recall for key, outcome in comparison.outcomes.items()}
    assert forgotten["ssp-mmc"] < min(0.5 * forgotten["fsrs"], 0.9 * forgotten["final-pass"])
    assert comparison.figures("ssp-mmc")["peak_minutes"] <= 25


def test_says_what_would_make_the_material_fit():
    plan = plan_exam(replace(WORLD, days=40, limits=Limits(15)))
    assert plan.unseen == 1000
    enough = replace(
        WORLD,
        days=40,
        deck=Deck.of_new(2000, plan.new_per_day_needed),
        limits=Limits(plan.minutes_needed),
    )
    fitting = plan_exam(enough)
    assert (fitting.unseen, fitting.minutes_needed) == (0, None)
    assert fitting.recall > 0.9


def test_bad_exams_are_refused(shelf):
    shelf.add_studied(10)
    shelf.switch_on()
    for make, cause in (
        (lambda: exam_in(shelf, -1), "after today"),
        (lambda: exam_in(shelf, 5000), "two years"),
        (lambda: exam_in(shelf, 9, minutes=0), "Minutes a day"),
        (lambda: exam_in(shelf, 9, search="tag:absent"), "finds no cards"),
    ):
        with pytest.raises(UserError, match=cause):
            plan_for_exam(shelf.study(), make())


def test_an_exam_owns_its_cards_until_it_is_rolled_back(shelf):
    deck = shelf.col.decks.id("exam")
    shelf.add_studied(100, did=deck)
    shelf.add_studied(10, seed=1)
    shelf.switch_on()
    before = shelf.cards()
    exam = exam_in(shelf, 10, search="deck:exam")
    add_exam(shelf.col, exam)
    apply_plan(shelf.col, plan_for_exam(shelf.study(), exam))
    assert plan_for_exam(shelf.study(), exam).is_empty
    assert shelf.reschedule().skipped == {Skip.EXAM: 100}
    shelf.roll_back(), shelf.roll_back()
    assert (shelf.cards(), shelf.study().presets.exams) == (before, [])


def recall_by_card(shelf):
    study = shelf.study()
    states = card_states(study, study.whole)
    return dict(zip(states.card_id.tolist(), states.retrievability, strict=True))


def study_for_a_day(shelf, answering, rng):
    """Takes Anki's queue as it comes, recalling each card by its true chance."""
    recall = recall_by_card(shelf)
    shares = answering.tunings["1-0.9"].learner.pass_shares
    while queued := shelf.col.sched.get_queued_cards().cards:
        card = queued[0].card
        grade = 3
        if card.ctype == 2:
            grade = int(rng.choice([2, 3, 4], p=shares)) if rng.random() < recall[card.id] else 1
        shelf.answer(card.id, grade, shelf.buttons(card.id, answering))


@pytest.mark.parametrize("log", [None, "short"])
def test_day_by_day_with_missed_days(tmp_path, request, log):
    shelf = Shelf(request.getfixturevalue("real")(log) if log else tmp_path / "c.anki2")
    if not log:
        shelf.add_studied(500)
    shelf.add_new(60)
    shelf.options(new={"perDay": 10})
    shelf.switch_on()
    rng = np.random.default_rng(0)
    missed = {3, 4, 7}
    minutes = 25 if log else 10
    for day, left in enumerate(range(14, 0, -1)):
        # Today cannot move on, so the past and the exam's date move back instead.
        exam = exam_in(shelf, left, minutes)
        add_exam(shelf.col, exam)
        if day not in missed:
            plan = plan_exam_today(shelf.study(), exam)
            apply_plan(shelf.col, plan, automatic=True)
            assert plan.exams[exam].minutes.max() <= minutes
            if day == max(missed) + 1:
                forecast = plan.exams[exam].recall
            answering = Answering.ready_made(Study(shelf.col, accept_stale=True))
            answering.exam_cutoffs[exam] = plan.exams[exam].cutoffs
            study_for_a_day(shelf, answering, rng)
        shelf.pass_a_day()
    achieved = sum(recall_by_card(shelf).values()) / shelf.col.card_count()
    print(f"forecast {forecast:.4f}, achieved {achieved:.4f}")
    assert achieved == pytest.approx(forecast, abs=0.02)

    for _ in range(5):
        shelf.pass_a_day()
    over = exam_in(shelf, -5)
    add_exam(shelf.col, over)
    plan = plan_exam_today(shelf.study(), over)
    apply_plan(shelf.col, plan, automatic=True)
    assert shelf.study().presets.exams == []
    assert plan.due_after[0] == 0
    assert plan.due_after.max() < 0.15 * shelf.col.card_count()
