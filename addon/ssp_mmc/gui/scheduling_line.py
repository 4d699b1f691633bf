"""Adds a line to Anki's statistics and deck options that says which pass rate to expect."""

from typing import TYPE_CHECKING

from aqt import mw
from aqt.qt import QLabel, QSizePolicy, QVBoxLayout, QWidget, sip
from aqt.webview import AnkiWebView, AnkiWebViewKind

from ..storage.settings import is_in_use
from .loading import with_session
from .widgets import text

if TYPE_CHECKING:
    from .session import Session

_NAME = "sspMmcLine"


def extend_statistics(web: AnkiWebView) -> None:
    """Shows the line in the statistics window.

    Anki reloads the page whenever another deck is chosen, so this runs again for each deck.
    """
    if web.kind == AnkiWebViewKind.DECK_STATS and (dialog := web.window()):
        show_line(dialog, mw.col.decks.selected())


def show_line(dialog: QWidget, deck_id: int) -> None:
    layout = dialog.layout()
    if not (is_in_use(mw.col) and isinstance(layout, QVBoxLayout)):
        return
    if not (label := dialog.findChild(QLabel, _NAME)):
        label = text("")
        label.setObjectName(_NAME)
        label.setContentsMargins(12, 6, 12, 4)
        label.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        label.hide()
        layout.setStretch(0, 1)  # Any spare height goes to Anki's page, not to our line.
        layout.insertWidget(0, label)

    def show(words: str) -> None:
        if not sip.isdeleted(label):
            label.setText(words)
            label.setVisible(bool(words))

    def look_up(session: "Session") -> None:
        session.describe_deck(deck_id, show)

    with_session(look_up)
