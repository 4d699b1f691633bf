"""The base class of our dialogs.

It provides a report page, and runs one background job at a time with a progress bar and a Cancel
button.
"""

import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Self

import aqt
from anki.collection import Collection, OpChanges
from aqt import gui_hooks, mw
from aqt.qt import QDialog, QHBoxLayout, QProgressBar, Qt, QVBoxLayout, qconnect
from aqt.utils import restoreGeom, saveGeom, tooltip

from ..dates.plan import Plan
from ..errors import CancelledError
from ..operations.apply import apply_plan
from ..operations.change_settings import save_settings
from ..operations.configure import Checked, check_settings
from ..progress import cancelled_if, report_progress, stop_if_cancelled, watching
from ..report import wording
from ..report.page import Section
from ..settings import SettingsChange
from ..storage.policies import PolicyStore
from ..translation import _
from . import tasks
from .messages import ask, describe, warn
from .session import Session, affects_schedule
from .web_page import WebPage
from .widgets import button, text

_RECENT_SYNC_SECONDS = 300


class Dialog(QDialog):
    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        super().__init__(mw, Qt.WindowType.Window)
        self.session = session
        self.is_open = True
        self._job = 0
        self._has_declined_sync = False
        self.setWindowTitle("SSP-MMC")
        self.page_area = QVBoxLayout()
        self.footer = QHBoxLayout()
        self.status = text("")
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(120, 12)
        self._cancel = button(_("Cancel"), self._on_cancel)
        self.footer.addWidget(self._bar)
        self.footer.addWidget(self._cancel)
        self.footer.addWidget(self.status, 1)
        self._set_busy(False)
        restoreGeom(self, self.name(), default_size=size)
        gui_hooks.operation_did_execute.append(self._on_operation)
        qconnect(self.finished, self._on_finished)

    def __init_subclass__(cls) -> None:
        aqt.dialogs.register_dialog(cls.name(), cls)

    @classmethod
    def name(cls) -> str:
        return f"sspMmc{cls.__name__}"

    @classmethod
    def present(cls, session: Session) -> Self:
        dialog = aqt.dialogs.open(cls.name(), session)
        dialog.show()
        return dialog

    # Anki's dialog manager calls this method by name.
    def closeWithCallback(self, callback: Callable[[], None]) -> None:
        self.done(0)
        callback()

    @cached_property
    def page(self) -> WebPage:
        page = WebPage(self)
        self.page_area.addWidget(page, 1)
        return page

    def run[Result](self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """Runs `work` in the background, and passes its result to `then` on the main thread.

        Any earlier job is cancelled.
        """
        self._job += 1
        job = self._job

        def watch(share: float) -> None:
            stop_if_cancelled()
            mw.taskman.run_on_main(partial(show_progress, share))

        def show_progress(share: float) -> None:
            if job == self._job and share:
                self._bar.setRange(0, 100)
                self._bar.setValue(round(100 * share))

        def checked() -> Result:
            with watching(watch), cancelled_if(lambda: job != self._job):
                report_progress(0)
                return work()

        def finish[Value](action: Callable[[Value], None], value: Value) -> None:
            if job == self._job:
                self._set_busy(False)
                action(value)

        def start() -> None:
            if job == self._job:
                self.page.load_report()
                tasks.compute(checked, partial(finish, then), partial(finish, self.show_error))

        def build_page() -> None:
            if job == self._job:
                self.page.show()
                tasks.soon(start)

        self._set_busy(True)
        if "page" in vars(self):
            start()
        else:
            # The web page is slow to build. So we show the window first, then build the page, and
            # only then start the work, which would slow the building down.
            tasks.soon(build_page)

    def prepare(self, pieces: Iterator[None]) -> None:
        """Works through `pieces` in the background, unseen, until another job starts."""
        job = self._job

        def is_finished() -> bool:
            with cancelled_if(lambda: job != self._job):
                stop_if_cancelled()
                return next(pieces, True) is True

        def go_on(is_done: bool) -> None:
            if not is_done:
                # If a piece fails, the job that needs it will fail too, and tell the user.
                tasks.compute(is_finished, go_on, failed=lambda _error: None)

        go_on(is_done=False)

    def stop(self) -> None:
        self._job += 1
        self._set_busy(False)

    def show_error(self, error: Exception) -> None:
        self.page.show_sections([Section(_("That cannot be done"), [describe(error)])])

    def on_collection_changed(self) -> None:
        """Called when the collection has changed, so that a subclass can update its display."""

    def save(
        self, changes: dict[int, SettingsChange], store: PolicyStore, then: Callable[[], None]
    ) -> None:
        """Saves the settings, after solving their policies, because solving may reject them."""

        def write(checked: Checked) -> None:
            work = partial(save_settings, changes=checked.changes)
            tasks.change(self, work, finish, self._on_apply_failed)

        def finish() -> None:
            self.session.settings_changed()
            if self.is_open:
                then()

        self.run(partial(check_settings, mw.col, changes, store), write)

    def apply(self, plan: Plan, then: Callable[[], None]) -> None:
        is_stale = time.time() - self.session.synced_at > _RECENT_SYNC_SECONDS
        if (
            len(plan.moves)
            and self.session.profile_syncs
            and is_stale
            and not self._has_declined_sync
        ):
            self._offer_sync(partial(self.apply, plan, then))
            return
        moved = []

        def write(col: Collection) -> OpChanges:
            applied = apply_plan(col, plan, progress=_show_progress)
            moved.append(applied.moved)
            return applied.changes

        def finish() -> None:
            if plan.settings:
                self.session.settings_changed()
            done = (
                _("Moved {cards}.").format(cards=wording.cards(moved[0]))
                if moved[0]
                else _("Saved.")
            )
            tooltip(done, parent=mw)
            if self.is_open:
                then()

        tasks.change(self, write, finish, self._on_apply_failed)

    def _offer_sync(self, otherwise: Callable[[], None]) -> None:
        def on_reply(wants_sync: bool) -> None:
            self._has_declined_sync = not wants_sync
            (mw.on_sync_button_clicked if wants_sync else otherwise)()

        question = _(
            "Sync first, so that reviews from your other devices count? The preview will be "
            "renewed."
        )
        ask(self, question, on_reply)

    def _on_operation(self, changes: OpChanges, _initiator: object) -> None:
        if self.is_open and affects_schedule(changes):
            self.on_collection_changed()

    def _on_apply_failed(self, error: Exception) -> None:
        mw.update_undo_actions()
        if isinstance(error, CancelledError):
            self.status.setText(_("Cancelled. No card was changed."))
        else:
            warn(describe(error), self)
            if self.is_open:
                self.on_collection_changed()  # The preview may be outdated, as on a new day.

    def _on_cancel(self) -> None:
        self.stop()
        self.status.setText(_("Cancelled. No card was changed."))

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self._bar.setRange(0, 0)
        self._bar.setVisible(is_busy)
        self._cancel.setVisible(is_busy)
        self.status.setText(_("Working…") if is_busy else "")

    def _on_finished(self) -> None:
        self.stop()
        self.is_open = False
        gui_hooks.operation_did_execute.remove(self._on_operation)
        aqt.dialogs.markClosed(self.name())
        saveGeom(self, self.name())
        self.deleteLater()


def _show_progress(done: int, total: int) -> None:
    if mw.progress.want_cancel():
        raise CancelledError
    label = _("Moving cards… Press Esc to cancel.")
    mw.taskman.run_on_main(lambda: mw.progress.update(label, done, max=total))
