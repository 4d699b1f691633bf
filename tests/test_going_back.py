"""Going back to Anki's scheduler after a trial."""

import numpy as np

from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.trial_plan import changes_to_end_trial, plan_going_back, plan_trial
from ssp_mmc.operations.trial_results import awaits_decision
from ssp_mmc.report.page import as_text
from ssp_mmc.report.plan_view import plan_sections


def test_only_the_presets_of_the_trial_are_stopped(sample):
    sample.add_studied(200)
    sample.switch_on_as_recommended()
    sample.apply(plan_trial(sample.view(), np.random.default_rng(0)).plan)
    later = sample.add_deck("Later")
    its_cards = sample.add_studied(200, seed=1, did=later)
    sample.switch_on_as_recommended()
    save_settings(sample.col, changes_to_end_trial(sample.view().presets))
    assert awaits_decision(sample.view().presets)
    settings = sample.settings(later)
    dates = [sample.due(card) for card in its_cards]

    plan = sample.apply(plan_going_back(sample.view()))
    assert "stays on for your other presets: “Later”" in as_text(plan_sections(plan))
    assert [preset.name for preset in sample.view().presets.enabled] == ["Later"]
    assert sample.view().presets.of_deck(1).steps.learning == (1, 10)
    assert sample.settings(later) == settings
    assert [sample.due(card) for card in its_cards] == dates

    sample.switch_on()
    assert not awaits_decision(sample.view().presets)
