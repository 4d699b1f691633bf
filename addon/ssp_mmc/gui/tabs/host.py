"""What a tab can ask of the window around it."""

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
        self.selection: Sequence[int] = ()  # the browser's
        self.deck_id: int | None = None  # for which the window was opened
        self._view: CollectionView | None = None

    @property
    def view(self) -> CollectionView:
        """For the background thread."""
        view = self._view = self._view or CollectionView(mw.col)
        return view

    def read_again(self) -> None:
        self._view = None
        self.presets = load_presets(mw.col)
