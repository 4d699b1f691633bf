"""Every private name of Anki's that we rely on. Each may be gone in a later Anki."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from anki.cards_pb2 import Card, CardId
from anki.collection import Collection
from anki.hooks import wrap
from anki.scheduler_pb2 import SchedulingStates

from ..errors import UserError
from ..translation import _

Owner = TypeVar("Owner")


def get_cards(col: Collection, card_ids: Sequence[int]) -> list[Card]:
    """Anki's own card messages, so that fields we do not know survive an update."""
    fetch = _reach(col, "_backend", "get_card_raw")
    return [Card.FromString(fetch(CardId(cid=card).SerializeToString())) for card in card_ids]


def update_cards(col: Collection, cards: Sequence[Card]) -> None:
    _reach(col, "_backend", "update_cards")(cards=cards, skip_undo_entry=False)


def scheduling_states(reviewer: object) -> SchedulingStates | None:
    """The states that the answer buttons lead to; None between two cards."""
    info = _reach(reviewer, "_v3")
    return info and _reach(info, "states")


def before_answer_buttons(reviewer_class: type[Owner], action: Callable[[Owner], None]) -> None:
    """No public hook runs after a custom scheduling script and before the labels are made."""
    name = "_answerButtons"
    setattr(reviewer_class, name, wrap(_reach(reviewer_class, name), action, "before"))


def _reach(owner: object, *names: str) -> Any:
    for name in names:
        if not hasattr(owner, name):
            message = _("This version of Anki no longer has “{name}”. Update the add-on.")
            raise UserError(message.format(name=name))
        owner = getattr(owner, name)
    return owner
