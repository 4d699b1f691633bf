"""Adds a panel with the card's memory state under Anki's Card Info."""

from typing import TYPE_CHECKING

from aqt.qt import QDialog, QVBoxLayout, qconnect
from aqt.webview import AnkiWebView, AnkiWebViewKind

from .loading import with_session
from .web_page import WebPage

if TYPE_CHECKING:
    from ..cards.intervals import CardDetails

_HEIGHT = 440


def extend(web: AnkiWebView) -> None:
    dialog = web.parent()
    if web.kind != AnkiWebViewKind.BROWSER_CARD_INFO or not isinstance(dialog, QDialog):
        return
    layout = dialog.layout()
    if not isinstance(layout, QVBoxLayout) or dialog.findChild(WebPage):
        return
    panel = WebPage(dialog, chart_height=180)
    panel.setMaximumHeight(_HEIGHT)
    panel.hide()
    layout.insertWidget(1, panel, 3)
    layout.setStretch(0, 2)

    def show_current_card() -> None:
        shown = web.url()
        card = shown.path().rpartition("/")[2]
        card_ids = [int(card)] if card.isdigit() else []

        def show(details: dict[int, "CardDetails"]) -> None:
            from ..report.card_view import card_section

            if panel.is_open and web.url() == shown:
                panel.setVisible(bool(details))
                panel.show_sections(list(map(card_section, details.values())))

        with_session(lambda session: session.look_up(card_ids, show))

    qconnect(web.urlChanged, lambda _url: show_current_card())
    show_current_card()
