"""What our dialogs share: a report page, and one job at a time with progress and cancel."""

import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.qt import QDialog, QHBoxLayout, QProgressBar, Qt, QVBoxLayout, qconnect
from aqt.utils import restoreGeom, saveGeom, tooltip

from ..collection.configuring import save_settings
from ..collection.writing import apply_plan
from ..errors import CancelledError
from ..planning.plan import Plan
from ..planning.settings import Settings
from ..report import wording
from ..report.comparison import Step
from ..report.page import Section
from ..translation import _
from . import tasks
from .messages import ask, describe, warn
from .session import Session
from .web_page import WebPage
from .widgets import button, text

Result = TypeVar("Result")
Self = TypeVar("Self", bound="Dialog")
_RECENT_SYNC_SECONDS = 300


class Dialog(QDialog):
    silentlyClose = True  # Anki's name

    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        super().__init__(mw, Qt.WindowType.Window)
        self.session = session
        self.is_open = True
        self._job = 0
        self._has_offered_sync = False
        self.setWindowTitle("SSP-MMC")
        self.page_area = QVBoxLayout()
        self.footer = QHBoxLayout()
        self.status = text("")
        self._bar = QProgressBar()
        self._bar.setRange(0, 0)
        self._bar.setFixedSize(120, 12)
        self._cancel = button(_("Cancel"), self._on_cancel)
        self.footer.addWidget(self._bar)
        self.footer.addWidget(self._cancel)
        self.footer.addWidget(self.status, 1)
        self._set_busy(False)
        restoreGeom(self, self._geometry_key, default_size=size)
        qconnect(self.finished, self._on_finished)

    @classmethod
    def present(cls: type[Self], session: Session) -> Self:
        dialog: Any = session.dialogs.get(cls) or cls(session)  # type: ignore[call-arg]
        session.dialogs[cls] = dialog
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()
        return dialog

    @cached_property
    def page(self) -> WebPage:
        page = WebPage(self)
        self.page_area.addWidget(page, 1)
        return page

    def run(self, work: Callable[[Step], Result], then: Callable[[Result], None]) -> None:
        """Supersedes the job before it. `work` calls its argument wherever it can be stopped."""
        self._job += 1
        job = self._job

        def step() -> None:
            if job != self._job:
                raise CancelledError

        def checked() -> Result:
            step()
            return work(step)

        def finish(action: Callable[[Any], None], value: Any) -> None:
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
            # The page is slow to build. The window appears first, and the work does not compete.
            tasks.soon(build_page)

    def stop(self) -> None:
        self._job += 1
        self._set_busy(False)

    def show_error(self, error: Exception) -> None:
        self.page.show_sections([Section(_("That cannot be done"), [describe(error)])])

    def on_collection_changed(self) -> None:
        """What is shown may be out of date."""

    def save(self, prepared: dict[int, Settings], then: Callable[[], None]) -> None:
        def write(col: Collection) -> OpChanges:
            save_settings(col, prepared)
            return OpChanges(deck_config=True)

        def finish() -> None:
            self.session.settings_changed()
            if self.is_open:
                then()

        tasks.change(self, write, finish, self._on_apply_failed)

    def apply(
        self,
        plan: Plan,
        then: Callable[[], None],
        first: Callable[[Collection], None] | None = None,
    ) -> None:
        """`first` changes settings that go with the plan."""
        is_stale = time.time() - self.session.synced_at > _RECENT_SYNC_SECONDS
        if mw.pm.sync_auth() and is_stale and not self._has_offered_sync:
            self._has_offered_sync = True
            question = _(
                "Sync first, so that reviews from your other devices count? The preview will be "
                "renewed."
            )
            ask(
                self,
                question,
                lambda yes: mw.on_sync_button_clicked() if yes else self.apply(plan, then, first),
            )
            return
        moved = []

        def write(col: Collection) -> OpChanges:
            if first:
                first(col)
            applied = apply_plan(col, plan, progress=_show_progress)
            moved.append(applied.moved)
            applied.changes.deck_config = bool(first or plan.ends_exams)
            return applied.changes

        def finish() -> None:
            self.session.note_exams(plan)
            tooltip(_("Moved {cards}.").format(cards=wording.cards(moved[0])), parent=mw)
            if self.is_open:
                then()

        tasks.change(self, write, finish, self._on_apply_failed)

    def _on_apply_failed(self, error: Exception) -> None:
        mw.update_undo_actions()
        if isinstance(error, CancelledError):
            self.status.setText(_("Cancelled. No card was changed."))
        else:
            warn(describe(error), self)

    def _on_cancel(self) -> None:
        self.stop()
        self.status.setText(_("Cancelled. No card was changed."))

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self._bar.setVisible(is_busy)
        self._cancel.setVisible(is_busy)
        self.status.setText(_("Working…") if is_busy else "")

    def _on_finished(self) -> None:
        self.stop()
        self.is_open = False
        self.session.dialogs.pop(type(self), None)
        saveGeom(self, self._geometry_key)
        self.deleteLater()

    @property
    def _geometry_key(self) -> str:
        return f"sspMmc{type(self).__name__}"


def _show_progress(done: int, total: int) -> None:
    if mw.progress.want_cancel():
        raise CancelledError
    label = _("Moving cards… Press Esc to cancel.")
    mw.taskman.run_on_main(lambda: mw.progress.update(label, done, max=total))
