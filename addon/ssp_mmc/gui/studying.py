"""Starts a study session, and opens the reviewer on it."""

from collections.abc import Callable

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.utils import tooltip

from ..operations.collection import CollectionView
from ..operations.exam import start_exam_session
from ..operations.sessions import start_session
from ..sessions.session import StudySession
from ..settings import Exam
from ..translation import _
from . import tasks
from .messages import describe, warn


def study_for_exam(exam: Exam) -> None:
    _study(lambda view: start_exam_session(view, exam))


def catch_up(pick: Callable[[CollectionView], StudySession]) -> None:
    _study(lambda view: start_session(view.col, pick(view)))


def _study(start: Callable[[CollectionView], OpChanges | None]) -> None:
    started = []

    def build(col: Collection) -> OpChanges:
        changes = start(CollectionView(col, accept_stale=True))
        started.append(changes is not None)
        return changes or OpChanges()

    def review() -> None:
        if started[0]:
            mw.col.startTimebox()
            mw.moveToState("review")
        else:
            tooltip(_("Nothing more would help today."), parent=mw)

    tasks.change(mw, build, review, lambda error: warn(describe(error)))
