"""Makes the daily automatic changes: tidies up exams, and falls back where recall falls short.

This work runs after a successful sync, or once a day on a profile that does not sync.
"""

from functools import partial

from aqt import mw

from ..anki_io.session_decks import session_decks
from ..cards.preset import Preset
from ..dates.plan import Plan
from ..operations.apply import apply_plan
from ..operations.change_settings import save_settings
from ..operations.collection import CollectionView, load_presets
from ..operations.exam import plan_exam_upgrade, tidy_exams
from ..operations.results import changes_to_fall_back, has_results, new_shortfalls
from ..report.results_view import shortfall_message
from ..results.self_check import Check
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
        if self._checked_day != col.sched.today and has_results(col, presets):
            self._checked_day = col.sched.today
            tasks.compute(
                lambda: new_shortfalls(CollectionView(col)), _fall_back, report_unless_syncing
            )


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


def _fall_back(found: list[tuple[Preset, Check]]) -> None:
    if found:
        tasks.change(
            mw,
            lambda col: save_settings(
                col, changes_to_fall_back(load_presets(col), found), automatic=True
            ),
            partial(tell_once, "\n\n".join(shortfall_message(*shortfall) for shortfall in found)),
        )
