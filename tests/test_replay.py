"""Our memory states against Anki's own."""

from datetime import date, timedelta

import numpy as np
import pytest

from shelf import Shelf, random_history
from ssp_mmc.collection.states import card_states
from ssp_mmc.memory.exponential import STABILITY_PER_HALF_LIFE, Exponential
from ssp_mmc.memory.fsrs import DEFAULT_PARAMETERS, Fsrs
from ssp_mmc.memory.model import State


def assert_states_equal_ankis(shelf):
    study = shelf.study()
    ours = card_states(study, study.whole)
    theirs = {card: shelf.col.compute_memory_state(card) for card in shelf.col.find_cards("")}
    assert set(ours.card_id) == {card for card, state in theirs.items() if state.stability}
    np.testing.assert_allclose(
        ours.stability, [theirs[c].stability for c in ours.card_id], rtol=1e-3
    )
    np.testing.assert_allclose(
        ours.difficulty, [theirs[c].difficulty for c in ours.card_id], rtol=1e-3
    )
    assert ((ours.retrievability > 0) & (ours.retrievability <= 1)).all()


@pytest.mark.parametrize("count", [0, 17, 19, 21])
@pytest.mark.parametrize("ignores_some", [False, True])
def test_random_histories(shelf, count, ignores_some):
    rng = np.random.default_rng([count, ignores_some])
    parameters = (np.array(DEFAULT_PARAMETERS) * rng.uniform(0.7, 1.3, 21))[:count].tolist()
    shelf.options(
        **{{17: "fsrsWeights", 19: "fsrsParams5"}.get(count, "fsrsParams6"): parameters},
        sm2Retention=rng.uniform(0.8, 0.95),
        ignoreRevlogsBeforeDate=str(date.today() - timedelta(300)) if ignores_some else "",
    )
    shelf.add_many([(random_history(rng), {}) for _ in range(500)])
    assert_states_equal_ankis(shelf)


@pytest.mark.parametrize("log", ["long", "two-buttons", "short"])
def test_real_logs(real, log):
    assert_states_equal_ankis(Shelf(real(log)))


def test_fsrs_off_fits_parameters_and_keeps_them_with_the_preset(real):
    shelf = Shelf(real("two-buttons", fsrs=False))
    shelf.switch_on()
    fitted = shelf.study().presets[0].settings.fitted_parameters
    assert len(fitted) == 21
    assert not np.allclose(fitted, DEFAULT_PARAMETERS, rtol=0.05)
    assert shelf.col.decks.get_config(1)["fsrsParams6"] == []


@pytest.mark.parametrize("model", [Fsrs(), Exponential()])
def test_curve_inverse_and_area_agree(model):
    rng = np.random.default_rng(0)
    stability = rng.uniform(0.5, 300, 50)
    days = rng.uniform(0.1, 60, 50)
    np.testing.assert_allclose(model.recall(stability, stability), 0.9)
    np.testing.assert_allclose(model.days_until(model.recall(days, stability), stability), days)
    middles = (np.arange(2000)[:, None] + 0.5) / 2000 * days
    area = model.recall(middles, stability).mean(axis=0) * days
    np.testing.assert_allclose(model.recalled_days(days, stability), area, rtol=1e-4)


def test_exponential_model_follows_the_paper():
    state = State(np.array([5.0, 17.0]), np.full(2, 10 * STABILITY_PER_HALF_LIFE))
    after = Exponential().next_state(state, np.array([10, 10]), np.array([3, 1]))
    np.testing.assert_allclose(after.stability / STABILITY_PER_HALF_LIFE, [82.84, 2.383], rtol=1e-3)
    assert after.difficulty.tolist() == [5, 18]
