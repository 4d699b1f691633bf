"""The test on the user's own cards."""

import json

import numpy as np
import pytest

from devices import sync_in_turn
from living import Life
from sample_collection import SampleCollection
from ssp_mmc.cards.halves import is_in_our_half, matched_seed
from ssp_mmc.cli.main import main
from ssp_mmc.errors import UserError
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.trial_plan import changes_to_end_trial, plan_keeping_ours, plan_trial
from ssp_mmc.operations.trial_results import awaits_decision, measure_trial
from ssp_mmc.report.page import as_text
from ssp_mmc.report.trial_view import offer_section, trial_section, trial_summary
from ssp_mmc.settings import TRIAL_DAYS

OWN_STEPS = StepOptions(learning=(1, 10, 60), relearning=(5, 20))


def start_trial(sample, seed=0):
    preview = plan_trial(sample.view(), np.random.default_rng(seed))
    sample.apply(preview.plan)
    return preview


def halves(sample):
    """Returns the ids of our cards, and those of Anki's."""
    (group,) = sample.view().all_cards.groups
    return tuple(group.cards.id[group.is_in_ankis_half == side].tolist() for side in (False, True))


@pytest.mark.parametrize("seed", range(5))
def test_the_halves_are_even_matched_and_independent_of_other_trials(seed):
    rng = np.random.default_rng(seed)
    notes = 1_700_000_000_000 + np.arange(2000) * int(rng.choice([1, 2, 1000]))
    costs = rng.lognormal(0, 1, (2, len(notes)))
    first, second = (is_in_our_half(notes, matched_seed(notes, costs, rng)) for _ in range(2))
    assert costs[:, first].sum(axis=1) == pytest.approx(costs[:, ~first].sum(axis=1), rel=0.02)
    assert (first == second).mean() == pytest.approx(0.5, abs=0.05)
    assert (first[1:] == first[:-1]).mean() == pytest.approx(0.5, abs=0.05)


def test_the_rule_for_the_halves_never_changes():
    is_ours = is_in_our_half(1_700_000_000_000 + np.arange(8), 12345)
    assert np.flatnonzero(is_ours).tolist() == [2, 5, 6, 7]


@pytest.mark.parametrize("fsrs", [True, False])
def test_ankis_half_gets_exactly_what_anki_gave_with_the_former_steps(tmp_path, fsrs):
    def collection(name):
        sample = SampleCollection(tmp_path / f"{name}.anki2", fsrs)
        sample.options(new={"delays": OWN_STEPS.learning}, lapse={"delays": OWN_STEPS.relearning})
        sample.add_studied(200)
        sample.add_new(40)
        sample.add_busy_month()
        sample.col.set_config("loadBalancerEnabled", False)
        return sample

    sample, plain = collection("trial"), collection("plain")
    sample.switch_on(former_steps=OWN_STEPS, balance=0.5, hard_means="remembered")
    assert len(sample.reschedule().moves) > 50
    start_trial(sample)
    ours, ankis = halves(sample)
    assert [sample.due(card) for card in ankis] == [plain.due(card) for card in ankis]
    assert [sample.due(card) for card in ours] != [plain.due(card) for card in ours]
    assert not set(sample.reschedule().moves.card_id.tolist()) & set(ankis)

    rng = np.random.default_rng(0)
    studied = [card for card in ankis if sample.col.get_card(card).queue >= 0]
    for card in [*studied[:15], *studied[-15:]]:
        for grade in rng.choice([1, 2, 3, 4], 6, p=[0.25, 0.15, 0.55, 0.05]).tolist():
            sample.answer(card, grade, sample.buttons(card))
            plain.answer(card, grade)
            got, wanted = (own.col.get_card(card) for own in (sample, plain))
            assert (got.type, got.queue, got.ivl, got.left) == (
                wanted.type,
                wanted.queue,
                wanted.ivl,
                wanted.left,
            )
            assert got.memory_state == wanted.memory_state

    new = next(card for card in ours if not sample.col.get_card(card).type)
    assert sample.buttons(new).good.normal.HasField("review")


def test_a_trial_is_measured_ended_and_decided(sample, capsys):
    sample.add_studied(400)
    sample.add_new(400)
    sample.col.decks.update_config(sample.col.decks.get_config(1) | {"name": "My secret"})
    sample.switch_on(former_steps=StepOptions())
    assert measure_trial(sample.view()) is None
    offer = as_text([offer_section(start_trial(sample))])
    assert all(
        words in offer for words in ("against FSRS", "The test adds about", "points", "A phone")
    )

    life = Life(sample)
    for _ in range(12):
        life.study([1])
        life.sleep()
    results = measure_trial(sample.view())
    _grade, taken_ms, _is_review = np.transpose(life.answers)
    assert results.ours.minutes + results.ankis.minutes == pytest.approx(
        taken_ms.sum() / 60_000, rel=0.03
    )
    assert (results.days, results.ours.days_studied, results.elsewhere_share) == (13, 12, 0)
    assert results.saving.low < 0.1 < results.saving.high
    assert "secret" not in trial_summary(results)

    save_settings(sample.col, changes_to_end_trial(sample.view().presets))
    ended = measure_trial(sample.view())
    assert awaits_decision(sample.view().presets)
    life.study([1])
    assert measure_trial(sample.view()).ours.minutes == pytest.approx(ended.ours.minutes, rel=0.01)
    assert len(sample.apply(plan_keeping_ours(sample.view())).moves)
    assert not awaits_decision(sample.view().presets)

    sample.stop()
    assert main(["results", str(sample.close()), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)["trial"]
    assert (shown["against"], shown["days"], shown["is_running"]) == ("fsrs", 13, False)


def test_a_trial_ends_by_itself_and_can_be_rolled_back(sample):
    sample.add_studied(200)
    sample.switch_on(balance=0.5)
    start_trial(sample)
    sample.roll_back()
    assert sample.settings().trial is None

    start_trial(sample)
    for _ in range(TRIAL_DAYS):
        assert sample.view().presets[0].is_in_trial
        sample.pass_a_day()
    assert awaits_decision(sample.view().presets)
    assert "Too few cards" in as_text([trial_section(measure_trial(sample.view()))])


def test_without_a_difference_there_is_nothing_to_test(sample):
    sample.add_studied(200)
    sample.col.db.execute("update revlog set ease = 2 where ease = 1")
    sample.switch_on()
    with pytest.raises(UserError, match="nothing to test"):
        plan_trial(sample.view())


def test_a_phones_answers_keep_their_half_and_are_counted_as_dilution(devices):
    computer, phone, _cards = devices(
        lambda sample: sample.add_studied(200, due=0), balance=-0.8, former_steps=StepOptions()
    )
    start_trial(computer)
    sync_in_turn(computer, phone)
    for card in phone.col.find_cards(""):
        phone.answer(card, 3)
    sync_in_turn(phone, computer)

    ours, ankis = halves(computer)
    assert all(computer.due(card) == phone.due(card) for card in ankis)
    assert np.mean([computer.due(card) != phone.due(card) for card in ours]) > 0.5
    assert measure_trial(computer.view()).elsewhere_share == 1
