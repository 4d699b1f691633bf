"""Reacts to what happens in the open profile."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from anki.collection import Collection, OpChanges
from anki.utils import int_time
from aqt import mw
from aqt.utils import tr

from ..collection import upkeep
from ..collection.presets import Presets, edit_each
from ..collection.study import Study
from ..collection.writing import apply_plan
from ..planning.plan import Plan
from ..planning.settings import Exam
from ..report.card_view import CardView, card_views
from . import tasks
from .loading import report_unless_syncing
from .messages import report_failure, reporting
from .policies import Policies


class Session:
    def __init__(self) -> None:
        self.policies = Policies()
        self.dialogs: dict[type, Any] = {}
        self.synced_at = 0.0
        self._viewing: Study | None = None
        self._last_operation_ms = int_time(1000)

    def close(self) -> None:
        for dialog in list(self.dialogs.values()):
            dialog.done(0)

    def keep_up(self) -> None:
        """The day's upkeep. It writes, so it runs only when no sync is about to."""
        col = mw.col
        self.policies.may_write = True
        self._viewing = None

        def save(changes: dict[int, Any]) -> None:
            tasks.store(
                partial(edit_each, col, changes),
                lambda _none: self.policies.refresh(self._plan_exams),
            )

        self.policies.refresh()
        tasks.compute(lambda: upkeep.refits(Study(col)), save, report_unless_syncing)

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
        self.policies.answering = None  # Anki's intervals are better than those of old settings
        self.keep_up()

    def note_exams(self, plan: Plan) -> None:
        self.policies.exam_cutoffs |= {exam: found.cutoffs for exam, found in plan.exams.items()}

    def on_operation(self, changes: OpChanges, initiator: object) -> None:
        since_ms = self._last_operation_ms
        self._last_operation_ms = int_time(1000)
        if not any((changes.card, changes.deck, changes.deck_config, changes.config, changes.tag)):
            return
        if initiator is not mw.reviewer:
            if changes.card and mw.col.undo_status().undo == tr.actions_grade_now():
                tasks.change(mw, partial(_follow_grading, since_ms=since_ms))
            self._viewing = None
            self.policies.refresh()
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

        tasks.compute(view, then, report_unless_syncing)

    def _plan_exams(self, exams: list[Exam] | None = None) -> None:
        """One after the other, as each plan sees the load of those before it."""
        col = mw.col
        if not (exams := Presets(col).exams if exams is None else exams):
            return
        rest = partial(self._plan_exams, exams[1:])

        def plan() -> Plan | None:
            return reporting(
                lambda: upkeep.plan_exam_today(Study(col, accept_stale=True), exams[0])
            )

        def write(plan: Plan | None) -> None:
            if plan:
                self.note_exams(plan)
                tasks.change(mw, lambda col: apply_plan(col, plan, automatic=True).changes, rest)
            else:
                rest()

        tasks.compute(plan, write, report_unless_syncing)


def _follow_grading(col: Collection, since_ms: int) -> OpChanges:
    assert col.db
    status = col.undo_status()
    graded = col.db.list("select distinct cid from revlog where id >= ? and ease > 0", since_ms)
    applied = upkeep.after_grading(Study(col, accept_stale=True), np.array(graded, np.int64))
    if applied.moved and status.undo == tr.actions_grade_now():
        col.merge_undo_entries(status.last_step)
    return applied.changes
