"""Fewer learning steps: offered, written to the preset, and put back."""

import time

import numpy as np
import pytest

from sample_collection import Row, SampleCollection
from ssp_mmc.cli.main import main
from ssp_mmc.memory.model import GRADES
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.memory.revlog import LEARN
from ssp_mmc.memory.step_options import ListedSteps, StepOptions
from ssp_mmc.memory.steps import StepHabits
from ssp_mmc.operations.offers import presets_to_offer_fewer_steps
from ssp_mmc.operations.solve import policies_of, policy_of
from ssp_mmc.operations.sync import repair
from ssp_mmc.report.forecast_view import steps_offer

OWN = StepOptions(learning=(1, 10), relearning=(10,))
FEWER = StepOptions(learning=(1,), relearning=(10,))


def steps(sample):
    return sample.view().presets[0].steps


@pytest.fixture
def fewer(sample):
    sample.add_studied(150)
    sample.switch_on(former_steps=OWN)
    return sample


def test_the_default_clicks_use_fewer_steps_and_say_what_changes(real):
    sample = SampleCollection(real("exam-year"))
    view = sample.view()
    offer = steps_offer(policies_of(view, view.presets[0]), view.presets[0])
    assert offer.endswith("on the same day (learning steps 1m in place of 1m 10m).")
    assert steps(sample) == OWN
    view.store.save()
    sample.switch_on_as_recommended()
    assert steps(sample) == FEWER
    assert not presets_to_offer_fewer_steps(sample.view())


@pytest.mark.parametrize(
    ("own", "offered"),
    [
        (((1, 5, 10), (5, 20)), ((1,), (5,))),
        (((10,), (10,)), ((10,), (10,))),
        (((10, 1440), ()), ((10, 1440), ())),
    ],
)
def test_one_step_of_each_kind_always_stays(own, offered):
    assert StepOptions(*own).fewer() == offered


def test_only_the_steps_change(sample):
    def options():
        config = sample.col.decks.get_config(1)
        rest = config | {"mod": 0, "formerSteps": None, "new": config["new"] | {"delays": []}}
        return rest, sample.col.decks.all(), sample.col.get_config("fsrs"), sample.script()

    sample.options(fsrsParams6=list(DEFAULT_PARAMETERS), desiredRetention=0.87)
    sample.col.decks.save(sample.col.decks.get(1) | {"newLimit": 3})
    sample.col.set_config("cardStateCustomizer", "// mine")
    before = options()
    sample.switch_on(former_steps=OWN)
    assert steps(sample) == FEWER
    assert options() == before


def test_stopping_restores_the_steps_and_undo_and_rollback_follow(fewer):
    fewer.stop()
    assert steps(fewer) == OWN
    fewer.col.undo()
    assert steps(fewer) == FEWER
    fewer.col.redo()
    assert main(["rollback", str(fewer.close())]) == 0
    fewer.reopen()
    assert (steps(fewer), fewer.settings().former_steps) == (FEWER, OWN)


def test_steps_that_the_user_edited_since_stay(fewer):
    fewer.options(new={"delays": [3, 30]})
    assert not fewer.view().presets[0].has_fewer_steps
    fewer.stop()
    assert steps(fewer).learning == (3, 30)


def test_the_promise_stays_that_of_the_users_own_steps(sample):
    sample.add_studied(150)
    sample.switch_on()
    view = sample.view()
    offered = policies_of(view, view.presets[0]).with_fewer_steps.forecast
    sample.switch_on(former_steps=OWN)
    view = sample.view()
    assert policy_of(view, view.presets[0]).forecast == offered


def test_learning_cards_that_anki_adjusts_yield_in_a_sync(sample):
    sample.add([Row(0, 1, LEARN, -60)], type=1, queue=1, due=int(time.time()), ivl=0)
    sample.col.db.execute("update cards set left = 2, mod = 1000, usn = 5")
    sample.switch_on(former_steps=OWN)
    assert sample.table("cards", "left, mod < 1000, usn") == [[1, True, -1]]


def test_the_cost_of_steps_is_that_of_living_through_them(sample):
    """Anki says where each answer leads."""
    habits = StepHabits((0.3, 0.1, 0.5, 0.1), (0.1, 0.1, 0.7, 0.1), seconds=(9, 8, 5, 4))
    rng = np.random.default_rng(0)
    spent = 0
    for card in sample.add_new(600):
        grade = 1
        sample.answer(card, grade)
        while sample.col.get_card(card).type == 1:
            shares = habits.shares_after_good if grade == 3 else habits.shares_after_miss
            grade = int(rng.choice(GRADES, p=shares))
            sample.answer(card, grade)
            spent += habits.seconds[grade - 1]
    expected = habits.after_a_lapse([ListedSteps(OWN.learning)])
    assert expected.seconds == pytest.approx(spent / 600, rel=0.12)


def test_each_list_of_steps_is_restored_by_itself(sample):
    sample.options(lapse={"delays": [5, 20]})
    sample.add_studied(150)
    sample.switch_on(former_steps=steps(sample))
    assert steps(sample) == ((1,), (5,))
    sample.options(lapse={"delays": [7]})
    sample.stop()
    assert steps(sample) == ((1, 10), (7,))
    assert "formerSteps" not in sample.col.decks.get_config(1)


def test_steps_put_back_by_hand_untick_the_box_and_can_be_ticked_again(fewer):
    fewer.options(new={"delays": [1, 10]})
    repair(fewer.col)
    assert (steps(fewer), fewer.settings().former_steps) == (OWN, None)
    fewer.switch_on(former_steps=OWN)
    assert (steps(fewer), fewer.settings().former_steps) == (FEWER, OWN)


@pytest.mark.parametrize("clone_is_on", [False, True])
def test_a_stop_covers_a_clone(fewer, clone_is_on):
    clone = fewer.col.decks.add_config("Clone", fewer.col.decks.get_config(1))["id"]
    deck = fewer.col.decks.id("Cloned")
    fewer.col.decks.save(fewer.col.decks.get(deck) | {"conf": clone})
    if clone_is_on:
        fewer.switch_on()
    repair(fewer.col)
    assert fewer.view().presets.of_deck(deck).steps == FEWER
    assert fewer.settings(deck).former_steps == OWN
    fewer.stop()
    assert [preset.steps for preset in fewer.view().presets] == [OWN, OWN]
