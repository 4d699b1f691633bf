"""The control for choosing a plan's cards: the collection, a deck, a search or a selection."""

from collections.abc import Sequence

from aqt import mw
from aqt.qt import QLineEdit, QSizePolicy, QVBoxLayout, QWidget, qconnect

from ...anki_io.searches import deck_search
from ...report import wording
from ...translation import _
from ..widgets import choice

_TYPED = "typed"


class Scope(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.box = choice({})
        self.typed = QLineEdit()
        self.box.setAccessibleName(_("Cards"))
        self.typed.setPlaceholderText(_("A search, such as tag:anatomy"))
        self.typed.hide()
        self._offered: object = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.box)
        layout.addWidget(self.typed)
        qconnect(self.box.currentIndexChanged, lambda _place: self._show_typed())

    def offer(self, deck_id: int | None, selection: Sequence[int]) -> None:
        """Fills the list of choices, unless they are the same as last time.

        The browser's selection is chosen if there is one, or else the deck that the window was
        opened for.
        """
        decks = mw.col.decks.all_names_and_ids()
        if (offered := (deck_id, selection, [(d.id, d.name) for d in decks])) == self._offered:
            return
        self._offered = offered
        self.box.blockSignals(True)
        self.box.clear()
        self.box.addItem(_("The whole collection"), "")
        self.box.addItem(_("A search…"), _TYPED)
        for deck in decks:
            self.box.addItem(deck.name, deck.id)
        self.box.setCurrentIndex(max(self.box.findData(deck_id), 0) if deck_id else 0)
        if selection:
            label = _("Selected in the browser: {cards}").format(
                cards=wording.cards(len(selection))
            )
            self.box.insertItem(0, label, "cid:" + ",".join(map(str, selection)))
            self.box.setCurrentIndex(0)
        self.box.blockSignals(False)
        self._show_typed()

    def search(self) -> str:
        chosen = self.box.currentData()
        if isinstance(chosen, int):
            return deck_search(mw.col, self.box.currentText())
        # An empty search would match the whole collection, so "cid:0", which matches nothing, takes
        # its place.
        return self.typed.text().strip() or "cid:0" if chosen == _TYPED else str(chosen)

    def _show_typed(self) -> None:
        self.typed.setVisible(self.box.currentData() == _TYPED)
