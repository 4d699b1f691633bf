from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from sample_collection import SampleCollection
from ssp_mmc.calibration.comparison import compare_for_exam
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.calibration.settings import Exam
from ssp_mmc.errors import UserError
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.operations.exam import plan_exam_today, plan_for_exam, plan_new_exam
from ssp_mmc.operations.states import card_states
from ssp_mmc.scheduling.exam import plan_exam
from ssp_mmc.scheduling.plan import Skip
from ssp_mmc.simulation.cards import SimulatedCards
from ssp_mmc.simulation.world import Limits, World

WORLD = World(graded_learner(), SimulatedCards.of_new(2000, per_day=25), 120, Limits(minutes=25))


def exam_in(sample, days, minutes=6, search=""):
    return Exam(search, str(sample.view().clock.date + timedelta(days)), minutes)


def test_forgets_less_than_the_alternatives_within_the_limit():
    comparison = compare_for_exam(Problem(WORLD.learner), WORLD)
    forgotten = {key: 1 - outcome.final_recall for key, outcome in comparison.outcomes.items()}
    assert forgotten["ssp-mmc"] < min(0.5 * forgotten["fsrs"], 0.9 * forgotten["final-pass"])
    assert comparison.figures("ssp-mmc")["peak_minutes"] <= 25


def test_says_what_would_make_the_material_fit():
    plan = plan_exam(replace(WORLD, days=40, limits=Limits(minutes=15)))
    assert plan.unseen == 1000
    enough = replace(
        WORLD,
        days=40,
        cards=SimulatedCards.of_new(2000, per_day=plan.new_per_day_needed),
        limits=Limits(minutes=plan.minutes_needed),
    )
    fitting = plan_exam(enough)
    assert (fitting.unseen, fitting.minutes_needed) == (0, None)
    assert fitting.recall > 0.9


def test_bad_exams_are_refused(sample):
    sample.add_studied(10)
    sample.switch_on()
    for make, cause in (
        (lambda: exam_in(sample, -1), "after today"),
        (lambda: exam_in(sample, 5000), "two years"),
        (lambda: exam_in(sample, 9, minutes=0), "Minutes a day"),
        (lambda: exam_in(sample, 9, search="tag:absent"), "finds no cards"),
    ):
        with pytest.raises(UserError, match=cause):
            plan_for_exam(sample.view(), make())


def test_an_exam_owns_its_cards_until_it_is_rolled_back(sample):
    deck = sample.col.decks.id("exam")
    sample.add_studied(100, did=deck)
    sample.add_studied(10, seed=1)
    sample.switch_on()
    before = sample.cards()
    exam = exam_in(sample, 10, search="deck:exam")
    sample.apply(plan_new_exam(sample.view(), exam))
    assert plan_for_exam(sample.view(), exam).is_empty
    assert sample.reschedule().skipped == {Skip.EXAM: 100}
    sample.roll_back(), sample.roll_back()
    assert (sample.cards(), sample.view().presets.exams) == (before, [])


def recall_by_card(sample):
    view = sample.view()
    states = card_states(view)
    return dict(zip(states.card_id.tolist(), states.retrievability, strict=True))


def study_for_a_day(sample, buttons, rng):
    """Takes Anki's queue as it comes, recalling each card by its true chance."""
    recall = recall_by_card(sample)
    shares = buttons.policies["1-0.9"].learner.pass_shares
    while queued := sample.col.sched.get_queued_cards().cards:
        card = queued[0].card
        grade = 3
        if card.ctype == 2:
            grade = int(rng.choice([2, 3, 4], p=shares)) if rng.random() < recall[card.id] else 1
        sample.answer(card.id, grade, sample.buttons(card.id, buttons))


@pytest.mark.parametrize("log", [None, "short"])
def test_day_by_day_with_missed_days(tmp_path, request, log):
    sample = SampleCollection(request.getfixturevalue("real")(log) if log else tmp_path / "c.anki2")
    if not log:
        sample.add_studied(500)
    sample.add_new(60)
    sample.options(new={"perDay": 10})
    sample.switch_on()
    rng = np.random.default_rng(0)
    missed = {3, 4, 7}
    minutes = 25 if log else 10
    for day, left in enumerate(range(14, 0, -1)):
        # Today cannot move on, so the past and the exam's date move back instead.
        exam = exam_in(sample, left, minutes)
        sample.switch_on(exams=(exam,))
        if day not in missed:
            plan = plan_exam_today(sample.view(), exam)
            apply_plan(sample.col, plan, automatic=True)
            assert plan.exams[exam].minutes.max() <= minutes
            if day == max(missed) + 1:
                forecast = plan.exams[exam].recall
            buttons = AnswerButtons.ready_made(CollectionView(sample.col, accept_stale=True))
            buttons.exam_cutoffs[exam] = plan.exams[exam].cutoffs
            study_for_a_day(sample, buttons, rng)
        sample.pass_a_day()
    achieved = sum(recall_by_card(sample).values()) / sample.col.card_count()
    print(f"forecast {forecast:.4f}, achieved {achieved:.4f}")
    assert achieved == pytest.approx(forecast, abs=0.02)

    for _ in range(5):
        sample.pass_a_day()
    over = exam_in(sample, -5)
    sample.switch_on(exams=(over,))
    plan = plan_exam_today(sample.view(), over)
    apply_plan(sample.col, plan, automatic=True)
    assert sample.view().presets.exams == []
    assert plan.due_after[0] == 0
    assert plan.due_after.max() < 0.15 * sample.col.card_count()
