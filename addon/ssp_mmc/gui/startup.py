"""Registers our hooks. Nothing here needs numpy, so Anki starts as fast as before."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import anki.lang
from anki.collection import Collection, OpChanges
from aqt import gui_hooks, mw
from aqt.deckbrowser import DeckBrowser, DeckBrowserContent
from aqt.qt import qconnect

from ..anki_io.yielding import install_triggers
from ..errors import UserError
from ..operations.sync import before_sync
from ..operations.upgrade import finish_writes_of_release_2, unsent_writes_file
from ..storage.phone_script import remove_script
from ..storage.settings import is_in_use
from ..translation import set_language
from . import answers, browser, card_info, entry_points, reviewer, tasks
from .addon import PACKAGE, is_wanted
from .loading import current
from .messages import report_failure
from .numpy_loader import load_numpy, remove_libraries_if_deleted
from .repairs import repair_then
from .scheduling_line import extend_statistics
from .syncing import has_used_addon, sync_progress, wrap_sync

_WELCOMED = "sspMmcWelcomed"
_WELCOME_DELAY_MS = 1000


def start() -> None:
    set_language(anki.lang.current_lang)
    mw.addonManager.setWebExports(PACKAGE, r"ssp_mmc/report/.*\.(js|css)")
    entry_points.add_menu()
    current.open_page = entry_points.open_page
    answers.install()
    wrap_sync()
    hooks: list[tuple[Any, Callable[..., None]]] = [
        (gui_hooks.collection_did_load, _on_collection_load),
        (gui_hooks.collection_did_temporarily_close, _on_reopen),
        (gui_hooks.profile_did_open, _on_profile_open),
        (gui_hooks.profile_will_close, _on_profile_close),
        (gui_hooks.sync_will_start, _on_sync_start),
        (gui_hooks.sync_did_finish, _on_sync_finish),
        (gui_hooks.day_did_change, _on_new_day),
        (gui_hooks.operation_did_execute, _on_operation),
        (gui_hooks.addons_dialog_will_delete_addons, _on_delete),
        (gui_hooks.reviewer_did_show_question, reviewer.on_question),
        (gui_hooks.reviewer_did_show_answer, reviewer.show_state_line),
        (gui_hooks.reviewer_did_show_answer, reviewer.check_labels),
        (gui_hooks.reviewer_will_end, answers.forget_shown_card),
        (gui_hooks.deck_browser_will_show_options_menu, entry_points.extend_gear_menu),
        (gui_hooks.deck_browser_will_render_content, _on_deck_screen),
        (gui_hooks.deck_options_did_load, entry_points.extend_deck_options),
        (gui_hooks.browser_menus_did_init, entry_points.extend_browser_menu),
        (gui_hooks.browser_did_fetch_columns, browser.add_columns),
        (gui_hooks.browser_will_show, browser.on_open),
        (gui_hooks.browser_did_fetch_row, browser.fill_row),
        (gui_hooks.webview_did_inject_style_into_page, card_info.extend),
        (gui_hooks.webview_did_inject_style_into_page, extend_statistics),
    ]
    for hook, action in hooks:
        hook.append(_guarded(action))
    gui_hooks.card_will_show.append(reviewer.before_card_shows)
    gui_hooks.webview_did_receive_js_message.append(_on_message)


def _guarded(action: Callable[..., None]) -> Callable[..., None]:
    """Wraps a hook's handler so that its exceptions are reported instead of raised.

    An exception in a hook would stop whatever Anki is doing, even a sync.
    """

    @wraps(action)
    def guarded(*arguments: object) -> None:
        try:
            action(*arguments)
        except Exception as error:
            report_failure(error)

    return guarded


def _on_collection_load(col: Collection) -> None:
    """Starts afresh with a newly loaded collection.

    This also runs after a collection is imported or a backup is restored, which no profile hook
    reports.
    """
    _forget_session()
    current.is_open = True
    if has_used_addon(col):
        tasks.store(_prepare)
        _on_new_day()


def _prepare(col: Collection) -> None:
    """Installs our SQL triggers, and finishes any writes that release 2.0.0 left unfinished.

    This must run before Anki's first sync, and while there is no undo history for the SQL to clear.
    """
    install_triggers(col)
    if unsent_writes_file(col).exists():
        with suppress(UserError):
            load_numpy()
    finish_writes_of_release_2(col)


def _on_reopen(col: Collection) -> None:
    if has_used_addon(col):
        install_triggers(col)


def _on_profile_open() -> None:
    if mw.pm.profile is not None and not mw.pm.profile.get(_WELCOMED):
        mw.progress.single_shot(_WELCOME_DELAY_MS, _welcome)


def _welcome() -> None:
    if current.is_open and mw.pm.profile is not None and not is_in_use(mw.col):
        mw.pm.profile[_WELCOMED] = True
        entry_points.open_first_run()


def _on_profile_close() -> None:
    _forget_session()
    if has_used_addon(mw.col):
        before_sync(mw.col)  # The next sync may run without the add-on.
    if not is_wanted():
        remove_script(mw.col)


def _forget_session() -> None:
    tasks.abandon_all()
    browser.forget_cells()
    answers.forget_shown_card()
    current.is_open = False
    current.session = None


def _on_sync_start() -> None:
    sync_progress.is_running = True
    sync_progress.has_succeeded = False


def _on_sync_finish() -> None:
    sync_progress.is_running = False
    is_closing = not (current.is_open and mw.isEnabled())
    if sync_progress.has_succeeded and not is_closing and has_used_addon(mw.col):
        repair_then(lambda session: session.after_sync())


def _on_new_day() -> None:
    if has_used_addon(mw.col):
        repair_then(lambda session: session.begin_day())


def _on_operation(changes: OpChanges, initiator: object) -> None:
    if changes.card or changes.deck or changes.deck_config or changes.tag or changes.config:
        browser.forget_cells()
    if current.session:
        current.session.on_operation(changes, initiator)


def _on_deck_screen(_screen: DeckBrowser, content: DeckBrowserContent) -> None:
    if current.session:
        current.session.deck_screen.add_to(content)


def _on_message(handled: tuple[bool, object], message: str, context: object) -> tuple[bool, object]:
    if (
        isinstance(context, DeckBrowser)
        and current.session
        and current.session.deck_screen.handle(message)
    ):
        return True, None
    return handled


def _on_delete(_dialog: object, addons: list[str]) -> None:
    if PACKAGE in addons:
        remove_script(mw.col)
        _on_profile_close()
        qconnect(mw.app.aboutToQuit, remove_libraries_if_deleted)
