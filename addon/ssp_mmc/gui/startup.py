"""Registers our hooks. Nothing here needs numpy, so Anki starts as fast as before."""

import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import anki.lang
from aqt import gui_hooks, mw

from ..collection.script_slot import set_script
from ..collection.sync_marks import before_sync
from ..translation import set_language
from . import browser, card_info, entry_points, reviewer, tasks
from .addon import PACKAGE
from .loading import current, forget_session, is_in_use, with_session
from .messages import report_failure
from .numpy_loader import LIBRARIES

_WELCOMED = "sspMmcWelcomed"
_WELCOME_DELAY_MS = 1000


def start() -> None:
    set_language(anki.lang.current_lang)
    mw.addonManager.setWebExports(PACKAGE, r"ssp_mmc/report/.*\.(js|css)")
    entry_points.add_menu()
    reviewer.install()
    hooks: list[tuple[Any, Callable[..., None]]] = [
        (gui_hooks.profile_did_open, _on_profile_open),
        (gui_hooks.profile_will_close, _on_profile_close),
        (gui_hooks.sync_will_start, _on_sync_start),
        (gui_hooks.sync_did_finish, _on_sync_finish),
        (gui_hooks.day_did_change, _on_new_day),
        (gui_hooks.operation_did_execute, _on_operation),
        (gui_hooks.addons_dialog_will_delete_addons, _on_delete),
        (gui_hooks.reviewer_did_show_question, reviewer.on_question),
        (gui_hooks.reviewer_did_show_answer, reviewer.on_answer_shown),
        (gui_hooks.reviewer_did_answer_card, reviewer.on_answered),
        (gui_hooks.deck_browser_will_show_options_menu, entry_points.extend_gear_menu),
        (gui_hooks.deck_options_did_load, entry_points.extend_deck_options),
        (gui_hooks.browser_menus_did_init, entry_points.extend_browser_menu),
        (gui_hooks.browser_did_fetch_columns, browser.add_columns),
        (gui_hooks.browser_will_show, browser.on_open),
        (gui_hooks.browser_did_fetch_row, browser.fill_row),
        (gui_hooks.webview_did_inject_style_into_page, card_info.extend),
    ]
    for hook, action in hooks:
        hook.append(_guarded(action))


def _guarded(action: Callable[..., None]) -> Callable[..., None]:
    """An exception in a hook would stop whatever Anki is doing, a sync included."""

    @wraps(action)
    def guarded(*arguments: Any) -> None:
        try:
            action(*arguments)
        except Exception as error:
            report_failure(error)

    return guarded


def _on_profile_open() -> None:
    current.is_open = True
    if is_in_use():
        # Writing before the automatic sync would put our card rows ahead of a phone's.
        is_settled = not mw.can_auto_sync()
        with_session(
            lambda session: session.keep_up() if is_settled else session.policies.refresh()
        )
    elif mw.pm.profile is not None and not mw.pm.profile.get(_WELCOMED):
        mw.progress.single_shot(_WELCOME_DELAY_MS, _welcome)


def _welcome() -> None:
    if current.is_open and mw.pm.profile is not None and not is_in_use():
        mw.pm.profile[_WELCOMED] = True
        entry_points.open_first_run()


def _on_profile_close() -> None:
    tasks.abandon_all()
    forget_session()


def _on_sync_start() -> None:
    current.is_syncing = True
    if is_in_use():
        before_sync(mw.col)


def _on_sync_finish() -> None:
    current.is_syncing = False
    if current.is_open and is_in_use():
        with_session(lambda session: session.after_sync())


def _on_new_day() -> None:
    if current.session:
        current.session.keep_up()


def _on_operation(changes: Any, initiator: object) -> None:
    if changes.card or changes.deck or changes.deck_config or changes.tag:
        browser.forget_cells()
    if current.session:
        current.session.on_operation(changes, initiator)


def _on_delete(_dialog: object, addons: list[str]) -> None:
    if PACKAGE in addons:
        set_script(mw.col, "")
        shutil.rmtree(Path(mw.pm.base, LIBRARIES), ignore_errors=True)
