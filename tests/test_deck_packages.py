"""A deck package does not say whether FSRS was on, so its cards have to show that."""

import pytest
from anki.collection import ExportAnkiPackageOptions

from sample_collection import SampleCollection
from ssp_mmc.operations.files import viewing_file


@pytest.mark.parametrize("legacy", [True, False])
@pytest.mark.parametrize("fsrs", [True, False])
def test_a_package_is_compared_with_the_scheduler_that_its_owner_uses(tmp_path, fsrs, legacy):
    sample = SampleCollection(tmp_path / "collection.anki2", fsrs)
    card = sample.add_studied(20)[0]
    sample.answer(card, 3)
    package = tmp_path / "deck.apkg"
    options = ExportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True, legacy=legacy)
    sample.col.export_anki_package(out_path=str(package), options=options, limit=None)
    sample.close()

    with viewing_file(package, lambda preset: preset) as view:
        assert view.busiest_preset().baseline.is_fsrs == fsrs
