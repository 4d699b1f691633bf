"""On logs made from known parameters, the fits find them again."""

from dataclasses import dataclass

import numpy as np
import pytest

from sample_collection import Row, SampleCollection, learned
from ssp_mmc.cli.main import main
from ssp_mmc.memory.history import find_histories
from ssp_mmc.memory.model import State
from ssp_mmc.memory.models.exponential import Exponential
from ssp_mmc.memory.models.fsrs6 import Fsrs6
from ssp_mmc.memory.replay import trace
from ssp_mmc.memory.revlog import DAY_SECONDS, Revlog
from ssp_mmc.research.accuracy import accuracies, score, split_time
from ssp_mmc.research.curves import forgetting_curves, stability_growth

pytestmark = pytest.mark.every_model


@dataclass(frozen=True)
class KnownGrowth(Fsrs6):
    def after_pass(self, state, recall, grade):
        difficulty, stability = state
        return State(difficulty.copy(), 30 * stability**0.85 * np.exp(-2.5 * recall))


def histories_from(model, cards=250_000, reviews=5):
    rng = np.random.default_rng(0)
    grades = [rng.choice([2, 3, 4], cards)]
    days = [rng.integers(0, 300, cards)]
    state = model.first_state(grades[0])
    for _ in range(reviews):
        wait = np.clip(
            np.rint(model.stability(state) * rng.lognormal(0.3, 1, cards)), 1, 1500
        ).astype(int)
        grades.append(np.where(rng.random(cards) < model.recall(state, wait), 3, 1))
        days.append(days[-1] + wait)
        state = model.next_state(state, days=wait, grade=grades[-1])
    day = np.transpose(days).ravel()
    grade = np.transpose(grades).ravel()
    kind = np.tile([0] + [1] * reviews, cards)
    ones = np.ones(len(day), int)
    log = Revlog(
        cards,
        np.repeat(np.arange(cards), reviews + 1),
        (day * DAY_SECONDS + 9) * 1000,
        grade,
        kind,
        ones,
        ones,
        ones,
        ones,
    )
    return find_histories(log, 9000 * DAY_SECONDS)


@pytest.mark.parametrize("model", [Fsrs6(), Exponential()])
def test_forgetting_curves_recover_each_groups_stability(model):
    curves = forgetting_curves(histories_from(model), model)
    assert len(curves) == 6
    for curve in curves:
        state = model.first_state(np.array(curve.grades[:1]))
        for days, grade in zip(curve.intervals[1:], curve.grades[1:], strict=True):
            state = model.next_state(state, days=np.array([days]), grade=np.array([grade]))
        assert curve.stability == pytest.approx(model.stability(state)[0], rel=0.15)


def test_the_growth_law_is_recovered():
    model = KnownGrowth()
    histories = histories_from(model)
    growth = stability_growth(histories, model, trace(histories, model))
    assert (growth.a, growth.b, growth.c) == pytest.approx((30, 0.15, 2.5), rel=0.15)
    np.testing.assert_allclose(
        growth.by_recall.y,
        growth.at(stability=growth.usual_stability, recall=growth.by_recall.x),
        rtol=0.15,
    )


def test_the_true_model_is_calibrated_and_scores_best():
    histories = histories_from(Fsrs6())
    scores = accuracies(
        histories, {"true": Fsrs6(), "other": Exponential()}, split_time(histories), "constant"
    )
    assert min(scores, key=lambda name: scores[name].log_loss) == "true"
    predicted, recalled, count = scores["true"].calibration
    assert np.average(np.abs(predicted - recalled), weights=count) < 0.01
    assert scores["constant"].auc == 0.5


def test_scores_by_hand():
    found = score(np.array([0.9, 0.6, 0.6, 0.2]), np.array([True, True, False, False]))
    assert found.auc == 0.875
    assert found.log_loss == pytest.approx(-np.log([0.9, 0.6, 0.4, 0.8]).mean())


def test_the_html_report_stands_alone_and_keeps_card_text_as_text(tmp_path):
    sample = SampleCollection(tmp_path / "c.anki2")
    sample.add_studied(600)
    sample.add(
        [*learned(9), *(Row(day, 1, taken_ms=300_000) for day in range(8, 0, -1))],
        text="</script><img src=x>",
    )
    command = ["compare", str(sample.close()), "--days", "100", "--html", str(tmp_path / "r.html")]
    assert main(command) == 0
    assert "img src=x" not in (tmp_path / "r.html").read_text("utf-8")
    assert main([*command, "--card-text"]) == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;/script&gt;&lt;img src=x&gt;" in page
    assert "default-src 'none'" in page
    assert "Plotly" in page
    assert page.count('<div data-figure="') >= 8
