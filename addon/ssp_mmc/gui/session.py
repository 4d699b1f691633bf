"""Holds our state for the open collection, and reacts to syncs, new days and other changes."""

import time
from collections.abc import Callable
from functools import partial

from anki.collection import Collection, OpChanges
from anki.utils import int_time
from aqt import mw
from aqt.utils import tr

from ..anki_io.sync_state import last_sync_ms
from ..cards.intervals import CardDetails
from ..operations.answered_elsewhere import after_grading, after_sync
from ..operations.collection import CollectionView
from ..operations.look_up import look_up_cards
from ..operations.results import forecasts_for_deck
from ..operations.solve import policy_of
from ..operations.upgrade import migrate_settings
from ..report.results_view import scheduling_line
from ..storage.settings import stored_entries
from . import tasks
from .daily_work import DailyWork
from .deck_screen import DeckScreen
from .messages import run_or_report
from .reviewer_policies import ReviewerPolicies
from .syncing import report_unless_syncing


class Session:
    def __init__(self, open_page: Callable[[str], None]) -> None:
        self.policies = ReviewerPolicies()
        self.deck_screen = DeckScreen(open_page)
        self.synced_at = 0.0  # This is the Unix time of the last successful sync.
        self._look_up_view: CollectionView | None = None
        self._last_operation_ms = int_time(1000)
        self._stored_settings = stored_entries(mw.col)
        self._daily_work = DailyWork()

    @property
    def profile_syncs(self) -> bool:
        # Anki forgets the login when a sync fails because of the password, so we also check whether
        # the collection has ever synced.
        return bool(mw.pm.sync_auth() or last_sync_ms(mw.col))

    def begin_day(self) -> None:
        """Refreshes the policies when the collection opens or a new day starts.

        If the profile syncs, automatic writes wait for the next sync, because another device may
        have changes that we have not seen.
        """
        self._look_up_view = None
        self._renew(may_write=not self.profile_syncs)

    def after_sync(self) -> None:
        """Gives our intervals to cards answered on other devices, after a successful sync."""
        self.synced_at = time.time()

        col = mw.col

        def solve() -> CollectionView:
            """Solves missing policies first, as that takes seconds and must not block Anki."""
            view = CollectionView(col, accept_stale=True)
            for preset in view.presets.enabled:
                run_or_report(partial(policy_of, view, preset))
            view.store.save()
            return view

        def redate_answers(solved: CollectionView) -> None:
            def work(col: Collection) -> OpChanges:
                view = CollectionView(col, store=solved.store, accept_stale=True)
                return after_sync(view).changes

            tasks.change(mw, work, partial(self._renew, may_write=True), failed)

        def failed(error: Exception) -> None:
            report_unless_syncing(error)
            self._renew(may_write=True)

        tasks.compute(solve, redate_answers, failed)

    def settings_changed(self) -> None:
        # Until the policies are refreshed, the reviewer uses Anki's intervals. Those are better
        # than intervals from outdated settings.
        self.policies.buttons = None

    def on_operation(self, changes: OpChanges, initiator: object) -> None:
        since_ms = self._last_operation_ms
        self._last_operation_ms = int_time(1000)
        if not affects_schedule(changes):
            return
        self.deck_screen.mark_stale()
        if initiator is mw.reviewer:
            return
        if changes.card and mw.col.undo_status().undo == tr.actions_grade_now():
            tasks.change(mw, partial(_follow_grading, since_ms=since_ms))
        stored = stored_entries(mw.col)
        has_new_settings = stored != self._stored_settings or not self.policies.buttons
        self._stored_settings = stored
        # One of our own operations may have solved a new policy, which the reviewer must use.
        if changes.deck or changes.deck_config or has_new_settings or initiator is tasks.OURS:
            self._look_up_view = None
            # Anki reports that everything has changed after any sync, even a failed one. A real
            # edit differs in that it leaves an undo step.
            is_real_edit = bool(mw.col.undo_status().undo)
            self.policies.refresh(update_phones=is_real_edit)
        elif changes.study_queues:
            self.policies.count_due_again()

    def describe_deck(self, deck_id: int, then: Callable[[str], None]) -> None:
        col = mw.col

        def read() -> str:
            view = CollectionView(col, accept_stale=True)
            return scheduling_line(forecasts_for_deck(view, deck_id))

        tasks.compute(read, then, report_unless_syncing)

    def look_up(self, card_ids: list[int], then: Callable[[dict[int, CardDetails]], None]) -> None:
        col = mw.col

        def read() -> dict[int, CardDetails]:
            view = self._look_up_view = self._look_up_view or CollectionView(col, accept_stale=True)
            details = look_up_cards(view, card_ids)
            view.store.save()
            view.drop_cached_cards()
            return details

        tasks.compute(read, then, report_unless_syncing)

    def _renew(self, *, may_write: bool) -> None:
        if may_write:
            tasks.store(migrate_settings)

        def once_solved() -> None:
            self.deck_screen.mark_stale()
            if may_write:
                self._daily_work.run()

        self.policies.refresh(update_phones=may_write, then=once_solved)
        self.deck_screen.mark_stale()


def affects_schedule(changes: OpChanges) -> bool:
    return any((changes.card, changes.deck, changes.deck_config, changes.config, changes.tag))


def _follow_grading(col: Collection, since_ms: int) -> OpChanges:
    """Gives our intervals to the cards just graded with Grade Now, in the same undo step."""
    status = col.undo_status()
    applied = after_grading(CollectionView(col, accept_stale=True), since_ms)
    if applied.moved and status.undo == tr.actions_grade_now():
        col.merge_undo_entries(status.last_step)
    return applied.changes
