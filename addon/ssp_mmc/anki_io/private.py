"""Wraps every private name of Anki's that we rely on. Any of them may be gone in a later Anki."""

from collections.abc import Sequence
from typing import Any

from anki.cards_pb2 import Card, CardId
from anki.collection import Collection
from anki.scheduler_pb2 import SchedulingStates

from ..errors import UserError
from ..translation import _


def get_cards(col: Collection, card_ids: Sequence[int]) -> list[Card]:
    """Returns Anki's own card messages, so that fields we do not know survive an update."""
    fetch = _private_attribute(col, "_backend", "get_card_raw")
    return [Card.FromString(fetch(CardId(cid=card).SerializeToString())) for card in card_ids]


def update_cards(col: Collection, cards: Sequence[Card]) -> None:
    _private_attribute(col, "_backend", "update_cards")(cards=cards, skip_undo_entry=False)


def scheduling_states(reviewer: object) -> SchedulingStates | None:
    """Returns the states that the answer buttons lead to, or None between two cards."""
    info = _private_attribute(reviewer, "_v3")
    return info and _private_attribute(info, "states")


def ankis_states(col: Collection, card_id: int) -> SchedulingStates:
    """Returns the states that Anki's own scheduler gives the card, with its custom data."""
    states = _private_attribute(col, "_backend", "get_scheduling_states")(card_id)
    states.current.custom_data = get_cards(col, [card_id])[0].custom_data
    return states


def _private_attribute(owner: object, *names: str) -> Any:
    for name in names:
        if not hasattr(owner, name):
            message = _("This version of Anki no longer has “{name}”. Update the add-on.")
            raise UserError(message.format(name=name))
        owner = getattr(owner, name)
    return owner
