"""The range that Results states, when the gain is new cards that Anki's limit would hold back."""

import pytest

from test_effect import estimate_and_truth, halves_their_effort


@pytest.mark.slow
@pytest.mark.every_model
def test_the_range_allows_for_luck_in_when_new_cards_get_through(request, tmp_path):
    effect, _saved, more_known = estimate_and_truth(request, tmp_path, halves_their_effort, seed=4)
    assert 0 < effect.more_known.low <= more_known <= effect.more_known.high
