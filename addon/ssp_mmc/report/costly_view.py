"""Lists the cards that will take far more time than others."""

from ..operations.costly_cards import CostlyCards
from ..translation import _
from . import wording
from .deck_screen_view import Action, Button, DeckLine
from .page import Section


def costly_section(found: CostlyCards, *, with_card_text: bool) -> Section:
    if not found.cards:
        return Section(_("No card takes far more time than your others"))
    texts = found.texts if with_card_text else {}
    table = [
        [_("Card"), _("Minutes in the next year"), _("Compared with an average card"), _("Lapses")]
    ]
    table += [
        [
            wording.card_name(card.id, texts),
            f"{card.minutes:,.0f}",
            f"{card.times_usual:,.0f}×",
            str(card.lapses),
        ]
        for card in found.cards
    ]
    note = _("The minutes are simulated from each card's own answers and answer times.")
    return Section(_title(found), [_advice()], table=table, notes=[note])


def costly_line(found: CostlyCards, *, browse: Action, close: Action) -> DeckLine:
    buttons = [Button(_("Open in the browser"), browse), Button(_("Hide"), close)]
    return DeckLine(_title(found), [_advice()], buttons)


def _title(found: CostlyCards) -> str:
    message = _("{cards} will take about {minutes:,.0f} minutes in the next year")
    return message.format(cards=wording.cards(len(found.cards)), minutes=found.minutes)


def _advice() -> str:
    return _(
        "Each takes at least five times as long as an average card. Rewrite or split "
        "such a card, or suspend it if you do not need it."
    )
