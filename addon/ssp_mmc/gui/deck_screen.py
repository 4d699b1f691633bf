"""Shows our lines under the deck list.

The screen is drawn from the last known lines, which are updated in the background.
"""

from collections.abc import Callable
from functools import partial

from aqt import mw
from aqt.deckbrowser import DeckBrowserContent

from ..report.deck_screen_view import DeckLine, deck_screen_html
from . import tasks
from .deck_lines import DeckLines
from .syncing import report_unless_syncing

_COMMAND = "sspMmcLine:"


class DeckScreen:
    def __init__(self, open_page: Callable[[str], None]) -> None:
        self.lines: list[DeckLine] = []
        self._html = ""
        self._source = DeckLines(on_change=self.mark_stale, open_page=open_page)
        self._is_stale = True

    def add_to(self, content: DeckBrowserContent) -> None:
        content.stats += self._html
        self._update_if_stale()

    def mark_stale(self) -> None:
        self._is_stale = True
        if mw.state == "deckBrowser":
            self._update_if_stale()

    def handle(self, message: str) -> bool:
        """Runs a button's action if one of our buttons sent `message`. Returns whether one did."""
        if not message.startswith(_COMMAND):
            return False
        version, line, button = map(int, message.removeprefix(_COMMAND).split(":"))
        # A click on a screen that is about to be redrawn could mean another button by now.
        if version == self._version:
            self.lines[line].buttons[button].action()
        return True

    @property
    def _version(self) -> int:
        return hash(deck_screen_html(self.lines, ""))

    def _update_if_stale(self) -> None:
        if self._is_stale:
            self._is_stale = False
            tasks.compute(partial(self._source.find, mw.col), self._show, report_unless_syncing)

    def _show(self, lines: list[DeckLine]) -> None:
        self.lines = lines
        html = deck_screen_html(lines, f"{_COMMAND}{self._version}:")
        if html != self._html:
            self._html = html
            if mw.state == "deckBrowser":
                mw.deckBrowser.refresh()
