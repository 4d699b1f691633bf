"""Our memory states against Anki's own."""

from datetime import date, timedelta

import numpy as np
import pytest

from sample_collection import SampleCollection, random_history
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.operations.solve import models_of
from ssp_mmc.operations.states import card_states


def assert_states_equal_ankis(sample):
    view = sample.view()
    ours = card_states(view)
    theirs = {card: sample.col.compute_memory_state(card) for card in sample.col.find_cards("")}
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
def test_random_histories(sample, count, ignores_some):
    rng = np.random.default_rng([count, ignores_some])
    parameters = (np.array(DEFAULT_PARAMETERS) * rng.uniform(0.7, 1.3, 21))[:count].tolist()
    sample.options(
        **{{17: "fsrsWeights", 19: "fsrsParams5"}.get(count, "fsrsParams6"): parameters},
        sm2Retention=rng.uniform(0.8, 0.95),
        ignoreRevlogsBeforeDate=str(date.today() - timedelta(300)) if ignores_some else "",
    )
    sample.add_many([(random_history(rng), {}) for _ in range(500)])
    assert_states_equal_ankis(sample)


@pytest.mark.parametrize("log", ["long", "two-buttons", "short"])
def test_real_logs(real, log):
    assert_states_equal_ankis(SampleCollection(real(log)))


def test_fsrs_off_fits_parameters_and_leaves_the_preset_alone(tmp_path):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs=False)
    sample.add_studied(1500)
    preset = sample.col.decks.get_config(1)
    sample.switch_on()
    view = sample.view()
    assert not np.allclose(
        models_of(view, view.presets[0]).planner.w, DEFAULT_PARAMETERS, rtol=0.05
    )
    assert "all_cards" not in vars(view)  # the stored fit was used
    assert sample.col.decks.get_config(1) == preset
