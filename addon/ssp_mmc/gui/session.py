"""Keeps the open profile's policies, exams and phone script current."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from anki.collection import Collection, OpChanges
from anki.utils import int_time
from aqt import mw
from aqt.utils import tr

from ..collection import upkeep
from ..collection.answering import Answering
from ..collection.phones import wanted_script
from ..collection.presets import Presets, edit_each
from ..collection.script_slot import set_script
from ..collection.study import Study
from ..collection.writing import apply_plan
from ..errors import UserError
from ..memory.arrays import Array
from ..planning.plan import Plan
from ..planning.settings import Exam
from ..report.card_view import CardView, card_views
from . import tasks
from .interference import warn_of_interference
from .loading import current
from .messages import report_failure

Result = TypeVar("Result")


class Session:
    def __init__(self) -> None:
        self.answering: Answering | None = None
        self.exam_cutoffs: dict[Exam, Array] = {}
        self.dialogs: dict[type, Any] = {}
        self.synced_at = 0.0
        self._viewing: Study | None = None
        self._may_write = False
        self._refresh_number = 0
        self._last_operation_ms = int_time(1000)

    def close(self) -> None:
        for dialog in list(self.dialogs.values()):
            dialog.done(0)

    def refresh(self, then: Callable[[], None] = lambda: None) -> None:
        """Gives the reviewer what is ready at once, and then what had to be solved."""
        self._refresh_number += 1
        self._viewing, number, col = None, self._refresh_number, mw.col

        def stage(work: Callable[[], Result], use: Callable[[Result], None]) -> None:
            """A newer refresh makes the rest of this one needless."""

            def go_on(result: Any) -> None:
                use(result) if number == self._refresh_number else then()

            tasks.compute(lambda: number == self._refresh_number and work(), go_on, _unless_syncing)

        def adopt(answering: Answering) -> None:
            answering.exam_cutoffs, self.answering = self.exam_cutoffs, answering

        def begin(answering: Answering) -> None:
            adopt(answering)
            stage(lambda: (_solve_all(Study(col)), ready_made(or_bundled=False)), finish)

        def finish(result: tuple[str | None, Answering]) -> None:
            script, answering = result
            adopt(answering)
            if script is not None and self._may_write:
                tasks.store(partial(set_script, col, script))
            then()

        def ready_made(or_bundled: bool = True) -> Answering:
            return Answering.ready_made(Study(col, accept_stale=True), or_bundled=or_bundled)

        stage(ready_made, begin)

    def keep_up(self) -> None:
        """The day's upkeep. It writes, so it runs only when no sync is about to."""
        col, self._may_write = mw.col, True

        def save(changes: dict[int, Any]) -> None:
            tasks.store(
                partial(edit_each, col, changes), lambda _none: self.refresh(self._plan_exams)
            )

        self.refresh()
        tasks.compute(lambda: upkeep.refits(Study(col)), save, _unless_syncing)

    def after_sync(self) -> None:
        self.synced_at = time.time()

        def catch_up(col: Collection) -> OpChanges:
            study = Study(col, accept_stale=True)
            changes = upkeep.after_sync(study).changes
            study.remember()
            return changes

        def failed(error: Exception) -> None:
            report_failure(error)
            self.keep_up()

        tasks.change(mw, catch_up, self.keep_up, failed)

    def settings_changed(self) -> None:
        self.answering = None  # Anki's intervals are better than those of discarded settings
        self._may_write = True
        self.refresh(self._plan_exams)

    def note_exams(self, plan: Plan) -> None:
        self.exam_cutoffs |= {exam: found.cutoffs for exam, found in plan.exams.items()}

    def on_operation(self, changes: Any, initiator: object) -> None:
        since_ms, self._last_operation_ms = self._last_operation_ms, int_time(1000)
        if not (
            changes.card or changes.deck or changes.deck_config or changes.config or changes.tag
        ):
            return
        if initiator is not mw.reviewer:
            if changes.card and mw.col.undo_status().undo == tr.actions_grade_now():
                tasks.change(mw, partial(_follow_grading, since_ms=since_ms))
            self.refresh()
        for dialog in list(self.dialogs.values()):
            dialog.on_collection_changed()

    def view_cards(self, card_ids: list[int], then: Callable[[dict[int, CardView]], None]) -> None:
        col = mw.col

        def view() -> dict[int, CardView]:
            study = self._viewing = self._viewing or Study(col, accept_stale=True)
            views = card_views(study, card_ids)
            study.remember()
            study.forget_cards()
            return views

        tasks.compute(view, then, _unless_syncing)

    def _plan_exams(self, exams: list[Exam] | None = None) -> None:
        """One after the other, as each plan sees the load of those before it."""
        col = mw.col
        if exams is None:
            exams = Presets(col).exams
        if not exams:
            return
        rest = partial(self._plan_exams, exams[1:])

        def write(plan: Plan | None) -> None:
            if plan:
                self.note_exams(plan)
                tasks.change(mw, lambda col: apply_plan(col, plan, automatic=True).changes, rest)
            else:
                rest()

        tasks.compute(
            lambda: _reporting(
                lambda: upkeep.plan_exam_today(Study(col, accept_stale=True), exams[0])
            ),
            write,
            _unless_syncing,
        )


def _solve_all(study: Study) -> str | None:
    """Returns the phone script for the policies, or None if it cannot be made."""
    for preset in study.presets:
        if preset.fault:
            mw.taskman.run_on_main(partial(report_failure, preset.fault))
        if preset.settings.enabled:
            _reporting(partial(study.tuning, preset))
    study.remember()
    warn_of_interference(study)
    return _reporting(partial(wanted_script, study))


def _follow_grading(col: Collection, since_ms: int) -> OpChanges:
    assert col.db
    status = col.undo_status()
    graded = col.db.list(
        "select distinct cid from revlog where id >= ? and ease > 0 and usn = -1", since_ms
    )
    applied = upkeep.after_grading(Study(col, accept_stale=True), np.array(graded, np.int64))
    if applied.moved and status.undo == tr.actions_grade_now():
        col.merge_undo_entries(status.last_step)
    return applied.changes


def _reporting(work: Callable[[], Result]) -> Result | None:
    """One preset's or exam's problem must not stop the others."""
    try:
        return work()
    except UserError as error:
        mw.taskman.run_on_main(partial(report_failure, error))
        return None


def _unless_syncing(error: Exception) -> None:
    # A full sync closes the collection under a running task; the work is redone after it.
    if not current.is_syncing:
        report_failure(error)
