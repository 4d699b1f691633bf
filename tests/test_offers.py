"""What the deck screen offers once: fewer steps, and presets that came after switching on."""

from ssp_mmc.operations import offers
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.first_run import Ticks, changes_to_switch_on


def steps_offered(sample):
    return [own.id for own, _policies in offers.presets_to_offer_fewer_steps(sample.view())]


def presets_offered(sample):
    return [preset.name for preset in offers.presets_to_offer(sample.view())]


def test_fewer_steps_are_offered_once_to_someone_who_is_on_already(sample):
    sample.add_studied(150)
    sample.switch_on()
    assert steps_offered(sample) == [1]
    presets = sample.view().presets
    save_settings(sample.col, offers.changes_to_decline(presets, offers.STEPS_OFFER, {1}))
    assert (steps_offered(sample), sample.view().presets[0].steps.learning) == ([], (1, 10))
    sample.col.undo()
    save_settings(sample.col, offers.changes_to_accept_fewer_steps(presets, {1}))
    assert (steps_offered(sample), sample.view().presets[0].steps.learning) == ([], (1,))
    sample.options(new={"delays": [1, 10]})
    assert not steps_offered(sample)


def test_only_a_preset_that_the_user_has_not_been_asked_about_is_offered(sample):
    sample.add_studied(20)
    sample.add_studied(20, did=sample.add_deck("Unticked"))
    assert not presets_offered(sample)
    presets = sample.view().presets
    ticks = [Ticks(preset, preset.name != "Unticked", None) for preset in presets]
    save_settings(sample.col, changes_to_switch_on(presets, ticks))
    imported = sample.add_deck("Imported")
    assert not presets_offered(sample)

    sample.col.set_deck(sample.add_new(5), imported)
    assert presets_offered(sample) == ["Imported"]
    presets = sample.view().presets
    declined = {presets.of_deck(imported).id}
    save_settings(sample.col, offers.changes_to_decline(presets, offers.PRESET_OFFER, declined))
    assert not presets_offered(sample)
