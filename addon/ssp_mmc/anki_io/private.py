"""Wraps every private name of Anki's that we rely on. Any of them may be gone in a later Anki."""

from collections.abc import Callable, Sequence
from typing import Any

from anki.cards_pb2 import Card, CardId
from anki.collection import Collection
from anki.hooks import wrap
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


def before_answer_buttons[Owner](
    reviewer_class: type[Owner], action: Callable[[Owner], None]
) -> None:
    """Makes the reviewer call `action` just before it draws the answer buttons.

    No public hook runs after a custom scheduling script and before the labels are made.
    """
    name = "_answerButtons"
    setattr(reviewer_class, name, wrap(_private_attribute(reviewer_class, name), action, "before"))


def _private_attribute(owner: object, *names: str) -> Any:
    for name in names:
        if not hasattr(owner, name):
            message = _("This version of Anki no longer has “{name}”. Update the add-on.")
            raise UserError(message.format(name=name))
        owner = getattr(owner, name)
    return owner
