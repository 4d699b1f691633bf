"""Reacts to what happens in the open collection."""

import time
from collections.abc import Callable
from functools import partial

from anki.collection import Collection, OpChanges
from anki.utils import int_time
from aqt import mw
from aqt.utils import tr

from ..anki_io.sync_state import last_sync_ms
from ..calibration.settings import Exam
from ..operations.apply import apply_plan
from ..operations.catch_up import after_grading, after_sync
from ..operations.collection import CollectionView, load_presets
from ..operations.exam import plan_exam_today
from ..operations.look_up import look_up_cards
from ..operations.sync import end_undo, migrate_settings
from ..scheduling.card_intervals import CardDetails
from ..scheduling.plan import Plan
from . import tasks
from .messages import report_failure, reporting
from .reviewer_policies import ReviewerPolicies
from .syncing import report_unless_syncing


class Session:
    def __init__(self) -> None:
        self.policies = ReviewerPolicies()
        self.synced_at = 0.0  # when a sync last succeeded
        self._viewing: CollectionView | None = None
        self._last_operation_ms = int_time(1000)

    @property
    def profile_syncs(self) -> bool:
        # Anki forgets the login when a sync fails on the password.
        return bool(mw.pm.sync_auth() or last_sync_ms(mw.col))

    def begin_day(self) -> None:
        """Another device may have changes that we have not seen, so writes wait for a sync."""
        self._viewing = None
        may_write = not self.profile_syncs
        if may_write:
            tasks.store(migrate_settings)
        self._renew(may_write=may_write)

    def after_sync(self) -> None:
        """Only for one that succeeded."""
        self.synced_at = time.time()

        def catch_up(col: Collection) -> OpChanges:
            view = CollectionView(col, accept_stale=True)
            changes = after_sync(view).changes
            view.store.save()
            return changes

        def failed(error: Exception) -> None:
            report_failure(error)
            self._renew(may_write=True)

        tasks.change(mw, catch_up, partial(self._renew, may_write=True), failed)

    def before_closing(self) -> None:
        """Anki may sync next without us."""
        end_undo(mw.col)

    def settings_changed(self) -> None:
        self.policies.buttons = None  # Anki's intervals are better than those of old settings

    def note_exams(self, plan: Plan) -> None:
        self.policies.exam_cutoffs |= {exam: found.cutoffs for exam, found in plan.exams.items()}

    def on_operation(self, changes: OpChanges, initiator: object) -> None:
        since_ms = self._last_operation_ms
        self._last_operation_ms = int_time(1000)
        if initiator is mw.reviewer or not affects_schedule(changes):
            return
        if changes.card and mw.col.undo_status().undo == tr.actions_grade_now():
            tasks.change(mw, partial(_follow_grading, since_ms=since_ms))
        self._viewing = None
        # Anki announces a change to everything after any sync, a failed one too.
        is_real = bool(mw.col.undo_status().undo)
        self.policies.refresh(update_phones=is_real)

    def look_up(self, card_ids: list[int], then: Callable[[dict[int, CardDetails]], None]) -> None:
        col = mw.col

        def read() -> dict[int, CardDetails]:
            view = self._viewing = self._viewing or CollectionView(col, accept_stale=True)
            details = look_up_cards(view, card_ids)
            view.store.save()
            view.forget_cards()
            return details

        tasks.compute(read, then, report_unless_syncing)

    def _renew(self, *, may_write: bool) -> None:
        def plan_exams() -> None:
            self._plan_exams(load_presets(mw.col).exams, may_write=may_write)

        self.policies.refresh(update_phones=may_write, then=plan_exams)

    def _plan_exams(self, exams: list[Exam], *, may_write: bool) -> None:
        """One after the other, as each plan sees the load of those before it."""
        if not exams:
            return
        col = mw.col
        rest = partial(self._plan_exams, exams[1:], may_write=may_write)

        def plan() -> Plan | None:
            view = CollectionView(col, accept_stale=True)
            return reporting(partial(plan_exam_today, view, exams[0]))

        def write(plan: Plan | None) -> None:
            if plan:
                self.note_exams(plan)
            if plan and may_write:
                tasks.change(mw, lambda col: apply_plan(col, plan, automatic=True).changes, rest)
            else:
                rest()

        tasks.compute(plan, write, report_unless_syncing)


def affects_schedule(changes: OpChanges) -> bool:
    return any((changes.card, changes.deck, changes.deck_config, changes.config, changes.tag))


def _follow_grading(col: Collection, since_ms: int) -> OpChanges:
    status = col.undo_status()
    applied = after_grading(CollectionView(col, accept_stale=True), since_ms)
    if applied.moved and status.undo == tr.actions_grade_now():
        col.merge_undo_entries(status.last_step)
    return applied.changes
