"""What every memory model promises."""

import json

import numpy as np
import pytest

from ssp_mmc.calibration.calibrate import Policies, calibrate
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.memory.learner import Learner, graded_learner
from ssp_mmc.memory.model import GRADES, State
from ssp_mmc.memory.models import MODELS, model_class
from ssp_mmc.memory.models.exponential import STABILITY_PER_HALF_LIFE, Exponential
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS, Fsrs6, complete_parameters
from ssp_mmc.memory.models.fsrs7 import Fsrs7
from ssp_mmc.memory.replay import replay
from ssp_mmc.research.classics import leitner
from ssp_mmc.research.comparison import PAPER_SETTINGS
from ssp_mmc.research.paper import paper_learner
from ssp_mmc.schedulers.anki_fsrs import AnkiFsrs
from ssp_mmc.simulation.cards import REFERENCE_CARDS, SimulatedCards
from ssp_mmc.simulation.outcome import simulate
from ssp_mmc.simulation.world import DailyLimits, World


@pytest.fixture(params=MODELS)
def model(request):
    return model_class(request.param)()


def random_states(model, count=200):
    rng = np.random.default_rng(0)
    state = model.first_state(rng.integers(1, 5, count))
    for _ in range(4):
        days = rng.choice([0.007, 0.3, 1, 2.5, 30], count)
        state = model.next_state(state, days=days, grade=rng.integers(1, 5, count))
    return state


def test_the_models_include_one_with_three_variables():
    assert {len(model_class(kind)().first_state(GRADES)) for kind in MODELS} == {2, 3}


def test_recall_falls_with_time_and_agrees_with_its_inverse_and_its_area(model):
    state = random_states(model)
    recall = model.recall(state, np.geomspace(0.01, 20, 30)[:, None])
    assert ((recall >= 0) & (recall <= 1)).all()
    assert (np.diff(recall, axis=0) <= 0).all()
    np.testing.assert_allclose(model.days_until(state, model.recall(state, 1.5)), 1.5, rtol=1e-3)
    middles = (np.arange(20_000)[:, None] + 0.5) / 20_000 * 7
    area = model.recall(state, middles).mean(axis=0) * 7
    np.testing.assert_allclose(model.recalled_days(state, 7), area, rtol=3e-3)


def test_replay_equals_answering_one_at_a_time(model, sample):
    sample.add_studied(30)
    histories = sample.view().all_cards.groups[0].histories
    assert (histories.days % 1).any()
    replayed = replay(histories, model).after
    for card, start in enumerate(histories.start):
        state = model.first_state(histories.grade[[start]].astype(int))
        for row in range(start + 1, start + histories.length[card]):
            grade = histories.grade[[row]].astype(int)
            state = model.next_state(state, days=histories.days[[row]], grade=grade)
        np.testing.assert_allclose(replayed.at([card]), state)


@pytest.mark.parametrize("limits", [DailyLimits(), DailyLimits(minutes=500)])
def test_a_learner_who_obeys_the_model_passes_as_often_as_it_predicts(model, limits):
    learner = graded_learner(model)
    world = World(learner, SimulatedCards.of_new(2000, per_day=50), 100, limits)
    outcome = simulate(world, leitner(), knowledge_every=1)
    expected = outcome.daily_expected_minutes.sum() * 60 - 2000 * learner.new_card_cost
    lapse_cost = learner.failure_cost - learner.success_cost
    predicted = (learner.failure_cost - expected / outcome.daily_reviews.sum()) / lapse_cost
    assert outcome.score.pass_rate == pytest.approx(predicted, abs=0.01)
    assert outcome.knowledge.mean() == pytest.approx(outcome.score.knowledge, rel=0.01)


def test_the_scheduler_may_believe_in_another_model(model):
    belief = Fsrs6(complete_parameters([*DEFAULT_PARAMETERS[:20], 0.3]))
    world = World(graded_learner(model), SimulatedCards.of_new(500, per_day=50), 200)
    relaxed, strict = (simulate(world, AnkiFsrs(belief, r)).score for r in (0.8, 0.95))
    assert relaxed.knowledge < strict.knowledge
    assert relaxed.minutes < strict.minutes


def test_a_model_and_its_learner_load_as_they_were_saved(model):
    learner = graded_learner(model)
    assert Learner.from_json(json.loads(json.dumps(learner.to_json()))) == learner


def test_a_saved_policy_keeps_its_model():
    problem = Problem(paper_learner(), PAPER_SETTINGS)
    stored = json.loads(json.dumps(calibrate(problem, REFERENCE_CARDS).to_json()))
    loaded = Policies.from_json(stored, problem.settings, problem.baseline).with_present_steps
    assert loaded.learner.model == Exponential()


def test_fsrs_7_gives_the_published_intervals():
    model = Fsrs7()
    first = model.first_state(np.array([2, 3, 4]))
    np.testing.assert_allclose(model.stability(first), [0.597461, 4.777722, 53.869513], rtol=1e-4)
    second = model.next_state(first.at([1]), days=1, grade=3)
    assert model.stability(second) == pytest.approx(18.004646, rel=1e-4)


def test_exponential_model_follows_the_paper():
    state = State(np.array([5.0, 17.0]), np.full(2, 10 * STABILITY_PER_HALF_LIFE))
    days = np.array([10, 10])
    difficulty, stability = Exponential().next_state(state, days=days, grade=np.array([3, 1]))
    np.testing.assert_allclose(stability / STABILITY_PER_HALF_LIFE, [82.84, 2.383], rtol=1e-3)
    assert difficulty.tolist() == [5, 18]
