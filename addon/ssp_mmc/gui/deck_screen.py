"""Shows a line for each exam under the deck list.

The lines are drawn from the last known statuses, which are updated in the background.
"""

from functools import partial

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.deckbrowser import DeckBrowserContent
from aqt.utils import tooltip

from ..operations.collection import CollectionView
from ..operations.exam import start_session, status_of
from ..report.exam_view import deck_screen_html
from ..sessions.exam_forecast import ExamStatus
from ..settings import Exam
from ..storage.settings import load_settings
from ..translation import _
from . import tasks
from .messages import describe, run_or_report, warn
from .syncing import report_unless_syncing

_COMMAND = "sspMmcExam:"


class ExamLines:
    def __init__(self) -> None:
        self.statuses: list[ExamStatus] = []
        self._is_stale = True

    def add_to(self, content: DeckBrowserContent) -> None:
        content.stats += deck_screen_html(self.statuses, _COMMAND)
        self._update_if_stale()

    def mark_stale(self) -> None:
        self._is_stale = True
        if mw.state == "deckBrowser":
            self._update_if_stale()

    def handle(self, message: str) -> bool:
        """Starts an exam's session if our button sent `message`, and returns whether it did."""
        if not message.startswith(_COMMAND):
            return False
        self.start(self.statuses[int(message.removeprefix(_COMMAND))].exam)
        return True

    def start(self, exam: Exam) -> None:
        started = []

        def build(col: Collection) -> OpChanges:
            changes = start_session(CollectionView(col, accept_stale=True), exam)
            started.append(changes is not None)
            return changes or OpChanges()

        def study() -> None:
            if started[0]:
                mw.col.startTimebox()
                mw.moveToState("review")
            else:
                tooltip(_("Nothing more would help today."), parent=mw)

        tasks.change(mw, build, study, lambda error: warn(describe(error)))

    def _update_if_stale(self) -> None:
        if self._is_stale:
            self._is_stale = False
            tasks.compute(partial(_statuses, mw.col), self._show, report_unless_syncing)

    def _show(self, statuses: list[ExamStatus]) -> None:
        if statuses == self.statuses:
            return
        self.statuses = statuses
        if mw.state == "deckBrowser":
            mw.deckBrowser.refresh()


def _statuses(col: Collection) -> list[ExamStatus]:
    if not any(stored.chosen.exams for stored in load_settings(col).values()):
        return []
    view = CollectionView(col, accept_stale=True)
    coming = (exam for exam in view.presets.exams if exam.days_from(view.clock.date) >= 0)
    found = [run_or_report(partial(status_of, view, exam)) for exam in coming]
    view.store.save()
    return [status for status in found if status]
