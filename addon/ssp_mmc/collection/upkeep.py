"""What keeps a collection on the policy without being asked: after a sync, and on each new day."""

from collections.abc import Collection as Container
from dataclasses import replace

import numpy as np
from anki.collection import Collection

from ..memory.arrays import Array
from ..memory.revlog import MANUAL, RESCHEDULED
from ..planning.exam import ExamPlan
from ..planning.settings import Exam
from ..translation import _
from .draft import Draft
from .exams import plan_after_exam, plan_for_exam
from .fitting import fit_parameters
from .folder import Marks, folder_of
from .presets import Preset, edit_settings
from .study import Study, has_grown
from .tables import read_cards
from .writing import Applied, apply_plan


def before_sync(col: Collection) -> set[int]:
    """Notes where the log stands. Returns the rows that are about to be sent, not received."""
    assert col.db
    marks = Marks(folder_of(col.path))
    if marks.get("usn") is None:
        marks.set("usn", _next_usn(col))
    return set(col.db.list("select id from revlog where usn = -1"))


def after_sync(study: Study, sent: Container[int] = ()) -> Applied:
    """Repairs cards that lost an answer, and gives our interval to those answered elsewhere.

    The mark moves only once that is done, so a sync on closing is caught up at the next one.
    """
    col, marks = study.col, Marks(study.folder)
    assert col.db
    mark = marks.get("usn")
    where = f"usn >= ? and ease > 0 and type < {MANUAL}"
    rows = col.db.all(
        f"select id, cid from revlog where {where}", _next_usn(col) if mark is None else mark
    )
    draft = Draft(
        study, np.unique(np.array([card for _row, card in rows], np.int64)), just_synced=True
    )
    foreign = [card for row, card in rows if row not in sent] + [r.card_id for r in draft.repairs]
    draft.movable &= np.isin(draft.snapshot.cards.id, foreign)
    applied = _follow(draft, _("Update cards answered elsewhere"))
    marks.set("usn", _next_usn(col))
    return applied


def after_grading(study: Study, card_ids: Array) -> Applied:
    """For "Grade now", which passes the reviewer by."""
    return _follow(Draft(study, card_ids), _("Update graded cards"))


def keep_exams_current(study: Study) -> dict[Exam, ExamPlan]:
    """Plans each coming exam from today's states, and ends those that are over."""
    plans: dict[Exam, ExamPlan] = {}
    for exam, preset in stored_exams(study).items():
        days = exam.days_from(study.clock.date)
        if days > 0:
            plan = plan_for_exam(Study(study.col, accept_stale=True), exam)
            apply_plan(study.col, plan, automatic=True)
            plans |= plan.exams
        elif days < 0:
            end_exam(study.col, preset, exam, automatic=True)
    return plans


def stored_exams(study: Study) -> dict[Exam, Preset]:
    """Soonest first."""
    found = {exam: p for p in study.presets if p.settings.enabled for exam in p.settings.exams}
    return dict(sorted(found.items(), key=lambda item: item[0].date))


def end_exam(col: Collection, preset: Preset, exam: Exam, *, automatic: bool = False) -> Applied:
    edit_settings(
        col, preset.id, lambda now: replace(now, exams=tuple(e for e in now.exams if e != exam))
    )
    return apply_plan(
        col, plan_after_exam(Study(col, accept_stale=True), exam), automatic=automatic
    )


def refit(study: Study) -> bool:
    """With Anki's FSRS off, fits the presets whose history has grown. True if any was."""
    changed = False
    for preset in study.presets:
        settings = preset.settings
        if settings.enabled and not preset.baseline.is_fsrs:
            answers = study.answer_count(preset)
            if not settings.fitted_parameters or has_grown(settings.fitted_answers, answers):
                fitted = fit_parameters(study.col, study.whole.group_of(preset)).w
                edit_settings(
                    study.col,
                    preset.id,
                    lambda now: replace(now, fitted_parameters=fitted, fitted_answers=answers),
                )
                changed = True
    return changed


def cards_rescheduled_by_anki(study: Study) -> int:
    """Cards of ours that "Reschedule cards on change" has moved since this was last asked."""
    col, marks = study.col, Marks(study.folder)
    assert col.db
    enabled = [p.settings.enabled_at_ms for p in study.presets if p.settings.enabled]
    since = max(marks.get("checked_ms") or 0, min(enabled, default=0))
    rows = col.db.all(f"select id, cid from revlog where id > ? and type = {RESCHEDULED}", since)
    if not rows:
        return 0
    time_ms, card_ids = np.array(rows).T
    marks.set("checked_ms", int(time_ms.max()))
    numbers = study.presets.numbers(read_cards(col, np.unique(card_ids)).deck)
    return int(np.array([preset.settings.enabled for preset in study.presets])[numbers].sum())


def _follow(draft: Draft, title: str) -> Applied:
    draft.skip_exam_cards()
    draft.diary.follow_policy()
    return apply_plan(draft.study.col, draft.plan(title), automatic=True)


def _next_usn(col: Collection) -> int:
    assert col.db
    return int(col.db.scalar("select usn from col"))
