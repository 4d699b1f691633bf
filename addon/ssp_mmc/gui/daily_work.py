"""Makes the daily automatic changes.

It tidies up sessions, falls back where recall falls short, shares the daily budget out again, and
moves waiting cards into the room that has appeared. This work runs after a successful sync, or once
a day on a profile that does not sync.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from aqt import mw

from ..anki_io.session_decks import session_decks
from ..dates.plan import Plan
from ..operations.apply import apply_plan
from ..operations.change_settings import save_settings
from ..operations.collection import CollectionView, load_presets
from ..operations.exam import plan_exam_upgrade, tidy_exams
from ..operations.reschedule import plan_waiting_cards
from ..operations.results import has_results
from ..operations.self_check import FallbackChange, changes_to_follow_checks, check_predictions
from ..operations.shared_budget import changes_to_renew_budget
from ..report.check_view import shortfall_message
from ..settings import SettingsChange
from . import tasks
from .messages import tell_once
from .syncing import report_unless_syncing


class DailyWork:
    def __init__(self) -> None:
        self._checked_day: int | None = None

    def run(self) -> None:
        col = mw.col
        presets = load_presets(col)
        if presets.exams or session_decks(col):
            tasks.change(mw, tidy_exams, _take_over_exams)
        if self._checked_day != col.sched.today and presets.enabled:
            self._checked_day = col.sched.today
            tasks.compute(partial(_find_work, col), _do_work, report_unless_syncing)


class _Work(NamedTuple):
    fallbacks: list[FallbackChange]
    budget_changes: Mapping[int, SettingsChange]
    waiting_cards: Plan | None


def _find_work(col: Collection) -> _Work:
    view = CollectionView(col)
    return _Work(
        fallbacks=check_predictions(view) if has_results(col, view.presets) else [],
        budget_changes=changes_to_renew_budget(view),
        waiting_cards=plan_waiting_cards(view),
    )


def _do_work(work: _Work) -> None:
    if work.fallbacks:
        _follow_checks(work.fallbacks)
    if work.budget_changes:
        tasks.change(mw, partial(save_settings, changes=work.budget_changes, automatic=True))
    if (plan := work.waiting_cards) and not plan.is_empty:
        tasks.change(mw, lambda col: apply_plan(col, plan, automatic=True).changes)


def _take_over_exams() -> None:
    """Converts the exams that release 1 created, which have no stored forecast.

    The exams are converted one at a time, so that each plan sees the workload left by the previous
    one.
    """
    col = mw.col
    old_exams = [exam for exam in load_presets(col).exams if not exam.promise]

    def write(plan: Plan) -> None:
        tasks.change(
            mw, lambda col: apply_plan(col, plan, automatic=True).changes, _take_over_exams
        )

    if old_exams:
        tasks.compute(
            lambda: plan_exam_upgrade(CollectionView(col), old_exams[0]),
            write,
            report_unless_syncing,
        )


def _follow_checks(found: list[FallbackChange]) -> None:
    def save(col: Collection) -> OpChanges:
        changes = changes_to_follow_checks(load_presets(col), found)
        return save_settings(col, changes, automatic=True)

    def tell() -> None:
        if messages := [shortfall_message(own.preset, own.check) for own in found if own.begins]:
            tell_once("\n\n".join(messages))

    tasks.change(mw, save, tell)
