"""A panel under Anki's card info."""

from typing import Any

from aqt.qt import qconnect
from aqt.webview import AnkiWebView, AnkiWebViewKind

from .loading import with_session
from .web_page import WebPage

_HEIGHT = 440


def extend(web: AnkiWebView) -> None:
    dialog: Any = web.parent()
    if web.kind != AnkiWebViewKind.BROWSER_CARD_INFO or dialog is None or dialog.findChild(WebPage):
        return
    panel = WebPage(dialog, chart_height=180)
    panel.setMaximumHeight(_HEIGHT)
    panel.hide()
    dialog.layout().insertWidget(1, panel, 3)
    dialog.layout().setStretch(0, 2)

    def follow() -> None:
        shown = web.url()
        card = shown.path().rpartition("/")[2]
        card_ids = [int(card)] if card.isdigit() else []

        def show(views: dict[int, Any]) -> None:
            if panel.is_open and web.url() == shown:
                panel.setVisible(bool(views))
                panel.show_sections([view.section() for view in views.values()])

        with_session(lambda session: session.view_cards(card_ids, show))

    qconnect(web.urlChanged, lambda _url: follow())
    follow()
