"""Rescues cards whose filtered deck was deleted on another device.

Anki would otherwise never show such a card again.
"""

from anki.collection import Collection
from anki.consts import (
    CARD_TYPE_LRN,
    CARD_TYPE_NEW,
    CARD_TYPE_RELEARNING,
    CARD_TYPE_REV,
    QUEUE_TYPE_DAY_LEARN_RELEARN,
    QUEUE_TYPE_LRN,
    QUEUE_TYPE_NEW,
    QUEUE_TYPE_REV,
)
from anki.decks import DEFAULT_DECK_ID

from .database import LATEST_DAY, database
from .private import get_cards, update_cards


def stranded_cards(col: Collection) -> list[int]:
    query = "select id from cards where odid != 0 and did not in (select id from decks)"
    return database(col).list(query)


def send_home(col: Collection, card_ids: list[int]) -> None:
    """Does what emptying the cards' deck would do. Anki refuses to empty a deck that is gone."""
    decks = {deck.id for deck in col.decks.all_names_and_ids(include_filtered=False)}
    cards = get_cards(col, card_ids)
    for card in cards:
        home = card.original_deck_id
        card.deck_id = home if home in decks else DEFAULT_DECK_ID
        card.due = card.original_due or card.due
        card.original_deck_id = 0
        card.original_due = 0
        is_hidden = card.queue < 0
        if not is_hidden:
            card.queue = _queue_at_home(card.ctype, card.due)
    update_cards(col, cards)


def _queue_at_home(card_type: int, due: int) -> int:
    in_steps = QUEUE_TYPE_LRN if due > LATEST_DAY else QUEUE_TYPE_DAY_LEARN_RELEARN
    queues: dict[int, int] = {
        CARD_TYPE_NEW: QUEUE_TYPE_NEW,
        CARD_TYPE_LRN: in_steps,
        CARD_TYPE_REV: QUEUE_TYPE_REV,
        CARD_TYPE_RELEARNING: in_steps,
    }
    return queues[card_type]
