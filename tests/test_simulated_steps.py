"""The simulator's learning steps, held against Anki's own."""

import numpy as np
import pytest

from sample_collection import Row, SampleCollection
from ssp_mmc.memory.model import GRADES
from ssp_mmc.memory.revlog import DAY_SECONDS, LEARN
from ssp_mmc.memory.step_options import DAY_MINUTES, ListedSteps
from ssp_mmc.operations.results import summarize_results
from ssp_mmc.operations.solve import measure_preset
from ssp_mmc.simulation.answer_log import simulated_answers
from ssp_mmc.simulation.cards import SimulatedCards
from ssp_mmc.simulation.world import World

LONG = [DAY_MINUTES, 4 * DAY_MINUTES, 10 * DAY_MINUTES]
IN_STEPS = (1, 3)


def measured(sample):
    view = sample.view()
    measurement = measure_preset(view, view.presets[0])
    return measurement, measurement.problem(view.presets[0])


def days_after(sample, card, grade):
    """Returns how long the card would wait after this grade, or None if it would be in review."""
    states = sample.col._backend.get_scheduling_states(card)
    state = (states.again, states.hard, states.good, states.easy)[grade - 1].normal
    step = state.relearning.learning if state.HasField("relearning") else state.learning
    return None if state.HasField("review") else step.scheduled_secs / DAY_SECONDS


@pytest.mark.parametrize("seed", range(8))
def test_any_list_of_steps_gives_ankis_waits(sample, seed):
    rng = np.random.default_rng(seed)
    minutes = sorted(rng.choice([1, 10, 60, 720, *LONG], rng.integers(1, 5)).tolist())
    sample.options(new={"delays": minutes})
    for card in sample.add_new(10):
        position, days = 0, 0
        while days < np.inf:
            grade = int(rng.choice(GRADES, p=[0.25, 0.25, 0.45, 0.05]))
            position, days = ListedSteps(tuple(minutes)).after(position, grade)
            assert (days_after(sample, card, grade) or np.inf) == pytest.approx(days)
            sample.answer(card, grade)


@pytest.mark.parametrize(
    ("learning", "relearning"), [(LONG, [10]), ([10, DAY_MINUTES], [10, 3 * DAY_MINUTES])]
)
def test_simulated_cards_come_back_on_ankis_days(tmp_path, learning, relearning):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs=False)
    sample.options(new={"delays": learning}, lapse={"delays": relearning})
    _measurement, problem = measured(sample)
    world = World(problem.learner, SimulatedCards.of_new(150, per_day=150), 120)
    answers, _cards = simulated_answers(world, problem.present_scheduler())

    compared = 0
    for number, card in enumerate(sample.add_new(150)):
        is_own = answers.card == number
        for grade, gap in zip(answers.grade[is_own], np.diff(answers.day[is_own]), strict=False):
            was_in_review = sample.col.get_card(card).type == 2
            days = days_after(sample, card, grade)
            sample.answer(card, grade)
            while days and days < 1:  # The day's remaining steps are passed.
                days = days_after(sample, card, 3)
                sample.answer(card, 3)
            if days:
                assert gap == int(days)
                compared += 1
            elif not was_in_review and not sample.col.get_card(card).lapses:
                assert abs(gap - sample.col.get_card(card).ivl) <= 1 + gap // 4  # Anki adds fuzz.
    assert compared > 150


def test_a_lapse_in_long_learning_steps_takes_no_relearning_step(sample):
    sample.options(new={"delays": LONG})
    learner = measured(sample)[1].learner
    assert learner.relearning_steps
    assert not learner.while_learning.relearning_steps
    assert learner.while_learning.failure_cost < learner.failure_cost


@pytest.mark.parametrize("fsrs", [True, False])
def test_with_no_steps_as_many_answers_fall_on_the_same_day_as_in_anki(tmp_path, fsrs):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    sample.options(new={"delays": []}, lapse={"delays": []})
    # The lapses in the log are like those that the same cards, without them, are about to have.
    pasts = [[Row(gap + 1, grade, LEARN, 1)] for gap in (1, 3, 9) for grade in (1, 2, 3, 4)] * 25
    sample.add_many([([*rows, Row(1, 1, interval=1)], {}) for rows in pasts])
    lapsing = sample.add_many([([own._replace(days_ago=own.days_ago - 1)], {}) for (own,) in pasts])
    measurement, problem = measured(sample)
    rng = np.random.default_rng(0)

    def steps_in_anki(card, grade, habits):
        count = 0
        sample.answer(card, grade)
        while sample.col.get_card(card).type in IN_STEPS:
            shares = habits.shares_after_good if grade == 3 else habits.shares_after_miss
            grade = int(rng.choice(GRADES, p=shares))
            sample.answer(card, grade)
            count += 1
        return count

    habits = measurement.habits
    grades = np.repeat(GRADES, np.rint(500 * np.array(habits.first_shares)).astype(int)).tolist()
    new = zip(sample.add_new(len(grades)), grades, strict=True)
    real = np.mean([steps_in_anki(card, grade, habits.learning) for card, grade in new])
    ours = sum(sight.share * len(sight.steps) for sight in problem.learner.first_sights)
    assert ours == pytest.approx(real, rel=0.12)

    real = np.mean([steps_in_anki(card, 1, habits.relearning) for card in lapsing])
    ours = sum(step.times for step in problem.learner.relearning_steps)
    assert ours == pytest.approx(real, rel=0.2)
    assert (ours > 0) == fsrs


def test_the_pass_rate_is_ankis_under_long_steps(sample):
    sample.options(new={"delays": LONG})
    rng = np.random.default_rng(0)
    sample.add_new(20)
    for _ in range(12):
        while queued := sample.col.sched.get_queued_cards().cards:
            sample.answer(queued[0].card.id, int(rng.choice([1, 3], p=[0.25, 0.75])))
        sample.pass_a_day()
    ankis = sample.col._backend.graphs(search="", days=31).true_retention.month
    passed = ankis.young_passed + ankis.mature_passed
    failed = ankis.young_failed + ankis.mature_failed
    assert failed
    assert summarize_results(sample.view()).overall.since.pass_rate == passed / (passed + failed)
