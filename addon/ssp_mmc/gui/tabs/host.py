"""The part of the main window that its tabs may use."""

from collections.abc import Sequence

from aqt import mw

from ...operations.collection import CollectionView, load_presets
from ..dialog import Dialog
from ..session import Session


class TabHost(Dialog):
    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        super().__init__(session, size)
        view = CollectionView(mw.col)
        self.presets = view.presets
        self.preset = view.busiest_preset()
        # These are the ids of the cards that were selected in the browser.
        self.selection: Sequence[int] = ()
        self.deck_id: int | None = None  # This is the deck for which the window was opened, if any.
        self._view: CollectionView | None = None

    @property
    def view(self) -> CollectionView:
        """Returns the cached view of the collection, which background jobs read from."""
        view = self._view
        if not view or view.clock.today != mw.col.sched.today:
            view = self._view = CollectionView(mw.col)
        return view

    def read_again(self) -> None:
        self._view = None
        self.presets = load_presets(mw.col)
