"""The menu items and buttons that open our window."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from aqt import mw
from aqt.browser import Browser
from aqt.deckoptions import DeckOptionsDialog
from aqt.qt import QHBoxLayout, QMenu, QPushButton, QVBoxLayout, qconnect
from aqt.utils import tooltip

from ..operations.change_settings import changes_to_switch_off, save_settings
from ..storage.settings import is_in_use
from ..translation import _
from . import tasks
from .addon import PACKAGE
from .loading import with_session
from .messages import ask, describe, warn
from .scheduling_line import show_line

if TYPE_CHECKING:
    from .session import Session

_NAME = "SSP-MMC"


def add_menu() -> None:
    mw.form.menuTools.addAction(f"{_NAME}…", _open_from_menu)
    mw.addonManager.setConfigAction(PACKAGE, _open_from_menu)


def extend_gear_menu(menu: QMenu, deck_id: int) -> None:
    menu.addAction(f"{_NAME}…", lambda: open_window(deck_id=deck_id))


def extend_deck_options(dialog: DeckOptionsDialog) -> None:
    deck_id = int(dialog.web.url().path().rpartition("/")[2])
    show_line(dialog, deck_id)

    def close_then_open() -> None:
        qconnect(dialog.finished, lambda _code: open_window(deck_id=deck_id))
        dialog.close()

    button = QPushButton(_("SSP-MMC settings…"))
    row = QHBoxLayout()
    button.setAutoDefault(False)
    qconnect(button.clicked, close_then_open)
    row.setContentsMargins(10, 0, 10, 6)
    row.addStretch()
    row.addWidget(button)
    if isinstance(layout := dialog.layout(), QVBoxLayout):
        layout.addLayout(row)


def extend_browser_menu(browser: Browser) -> None:
    browser.form.menu_Cards.addAction(
        _("Reschedule with SSP-MMC…"), lambda: open_window(card_ids=browser.selected_cards())
    )


def open_window(deck_id: int | None = None, card_ids: Sequence[int] | None = None) -> None:
    def show(session: "Session") -> None:
        from .window import Window

        Window.present(session).focus_on(deck_id, card_ids)

    with_session(show, "window", _on_open_failed)


def open_first_run() -> None:
    def show(session: "Session") -> None:
        from .first_run import FirstRun

        FirstRun.present(session)

    with_session(show, "first_run", _on_open_failed)


def open_page(name: str) -> None:
    """Opens "first_run", or the window on its page "results" or "trial"."""

    def show(session: "Session") -> None:
        from .window import ResultsTab, TrialTab, Window

        Window.present(session).select({"results": ResultsTab, "trial": TrialTab}[name])

    if name == "first_run":
        open_first_run()
    else:
        with_session(show, "window", _on_open_failed)


def _open_from_menu() -> None:
    (open_window if is_in_use(mw.col) else open_first_run)()


def _on_open_failed(error: Exception) -> None:
    """Says why the window cannot open, and offers to switch the add-on off.

    Switching off must stay possible even when numpy is missing, for example.
    """
    changes = changes_to_switch_off(mw.col)
    if not changes:
        warn(describe(error))
        return

    def on_reply(wants_to_stop: bool) -> None:
        if wants_to_stop:
            stop = partial(save_settings, changes=changes)
            tasks.change(mw, stop, lambda: tooltip(_("SSP-MMC is switched off."), parent=mw))

    question = _(
        "Switch SSP-MMC off, and put your learning steps back? Your cards will keep their due "
        "dates."
    )
    ask(mw, f"{describe(error)}\n\n{question}", on_reply)
