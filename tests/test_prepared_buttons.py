"""The buttons' intervals are computed while the question shows, and used only if still right."""

import pytest

from ssp_mmc.anki_io.private import ankis_states
from ssp_mmc.operations import answer
from ssp_mmc.operations.answer import AnswerButtons


@pytest.fixture
def cards_read(monkeypatch):
    """Lists the cards whose row the buttons have read."""
    ids = []
    read_cards = answer.read_cards

    def listing(col, card_ids):
        ids.extend(card_ids.tolist())
        return read_cards(col, card_ids)

    monkeypatch.setattr(answer, "read_cards", listing)
    return ids


def test_a_prepared_choice_is_used_until_anything_changes(sample, cards_read):
    card, other, *_rest = sample.add_studied(150)
    sample.switch_on()
    buttons = AnswerButtons.ready_made(sample.view())

    def shown(card_id):
        cards_read.clear()
        return buttons.choose(card_id, ankis_states(sample.col, card_id))

    unprepared = shown(card)
    assert unprepared.days
    buttons.prepare(card)
    assert (shown(card), cards_read) == (unprepared, [])
    shown(other)
    assert cards_read == [other]

    sample.answer(card, 4)
    after_easy = shown(card)
    assert after_easy != unprepared
    buttons.prepare(card)
    sample.col.undo()
    assert shown(card) == unprepared


def test_a_prepared_choice_is_not_used_for_other_steps(sample):
    card, *_rest = sample.add_studied(150)
    sample.switch_on()
    buttons = AnswerButtons.ready_made(sample.view())
    buttons.prepare(card)
    states = ankis_states(sample.col, card)
    states.hard.CopyFrom(states.again)  # A custom scheduling script can do this.
    assert set(buttons.choose(card, states).days) == {3, 4}
