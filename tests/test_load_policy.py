"""The public Python interface."""

import numpy as np
import pytest

import ssp_mmc
from sample_collection import Row, SampleCollection, learned
from ssp_mmc.dates.placement import fuzz_window
from ssp_mmc.errors import UserError
from ssp_mmc.memory.answer_times import AnswerTimes
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.models.fsrs6 import Fsrs6
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.schedulers.tracked_cards import TrackedCards
from ssp_mmc.schedulers.urgency import Urgency

pytestmark = pytest.mark.every_model


def tracked_through(policy, histories):
    cards = policy.new_cards(len(histories.length))
    position = np.arange(len(histories.card)) - histories.start[histories.card]
    for place in range(position.max() + 1):
        rows = position == place
        cards.answer(
            histories.card[rows],
            histories.days[rows],
            histories.grade[rows],
            histories.taken_ms[rows] / 1000,
        )
    return cards


@pytest.mark.parametrize("fsrs", [True, False])
@pytest.mark.parametrize("grade", [2, 3, 4])
def test_it_gives_the_reviewers_intervals_before_fuzz(tmp_path, monkeypatch, fsrs, grade):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    ids = sample.add_studied(150)
    sample.switch_on()
    policy = ssp_mmc.load_policy(sample.close(), change_steps=False)
    sample.reopen()
    histories = sample.view().all_cards.groups[0].histories
    cards = tracked_through(policy, histories)
    rows = np.arange(len(ids))
    cards.answer(
        rows, histories.last(histories.age), np.full(len(ids), grade), np.full(len(ids), 9.0)
    )

    monkeypatch.setattr("ssp_mmc.dates.buttons.fuzz_window", lambda days, *_ends: (days, days))
    buttons = AnswerButtons.ready_made(sample.view())
    assert cards.intervals(rows).tolist() == [
        buttons.choose_for_steps(card, {1: 1}).days[grade] for card in ids
    ]


def test_it_only_reads_and_recommends_steps_unless_told_not_to(real):
    path = real("two-buttons")
    before = path.read_bytes(), sorted(path.parent.iterdir())
    assert ssp_mmc.load_policy(path).learning_steps == (1,)
    kept = ssp_mmc.load_policy(str(path), change_steps=False)
    assert (kept.learning_steps, kept.relearning_steps) == ((1, 10), (10,))
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


def test_bad_input_is_named(sample, tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        ssp_mmc.load_policy(tmp_path / "none.anki2")
    cards = ssp_mmc.load_policy(sample.close()).new_cards(2)
    with pytest.raises(ValueError, match="Grades"):
        cards.answer([0], [0], [5], [3])
    with pytest.raises(ValueError, match="first answer"):
        cards.intervals([1])


@pytest.mark.parametrize("fsrs", [True, False])
def test_intervals_that_are_kept_are_ankis(tmp_path, fsrs):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    card = sample.add([*learned(16), Row(15, interval=3), Row(12, interval=8)], due=-4)
    view = sample.view()
    scheduler = view.presets[0].baseline.scheduler(Fsrs6())
    cards = TrackedCards(scheduler, Urgency(graded_learner()), AnswerTimes(), 1)
    for days in (0, 0.007, 1, 3, 12):
        cards.answer([0], [days], [3], [5])
    ankis = sample.buttons(card).good.normal.review.scheduled_days
    low, high = fuzz_window(cards.intervals([0]), 1, 999)
    assert low <= ankis <= high
