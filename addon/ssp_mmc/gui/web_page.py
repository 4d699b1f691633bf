"""A web view that shows report sections, with the same code as the command's HTML report."""

import json
from typing import TYPE_CHECKING

from aqt import gui_hooks
from aqt.qt import QDialog, qconnect
from aqt.webview import AnkiWebView

from .addon import web_path

if TYPE_CHECKING:
    from ..report.page import Section


class WebPage(AnkiWebView):
    def __init__(self, dialog: QDialog, chart_height: int = 270) -> None:
        super().__init__(dialog, title="SSP-MMC")
        self.is_open = True
        self.chart_height = chart_height
        self.sections: list[Section] = []
        self._is_loaded = False
        gui_hooks.theme_did_change.append(self._redraw)
        qconnect(dialog.finished, self._release)

    def load_report(self) -> None:
        """Loads the empty report page and its scripts, unless they are already loaded.

        This is separate from `__init__` because each of the two blocks the main thread for a while.
        """
        if self._is_loaded:
            return
        self._is_loaded = True
        self.stdHtml(
            '<main id="report" class="ssp-mmc"></main>',
            head="<style>body { margin: 6px 4px; font-size: 14px; }</style>",
            css=[web_path("page.css")],
            js=[web_path("plotly.min.js"), web_path("page.js")],
            context=self,
        )

    def show_sections(self, sections: list["Section"], chart_height: int | None = None) -> None:
        # This import needs numpy, so it cannot happen at start-up.
        from ..report.page import as_html

        self.sections = sections
        self.load_report()
        self.eval(
            f"sspMmc.show({json.dumps(as_html(sections))}, {chart_height or self.chart_height})"
        )

    def _redraw(self) -> None:
        self.eval("setTimeout(() => window.sspMmc?.draw(), 50)")

    def _release(self) -> None:
        if self.is_open:
            self.is_open = False
            gui_hooks.theme_did_change.remove(self._redraw)
            self.cleanup()
