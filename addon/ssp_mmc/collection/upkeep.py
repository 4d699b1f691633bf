"""What keeps a collection on the policy without being asked: after a sync, and on each new day."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from anki.utils import int_time

from ..memory.arrays import Array
from ..memory.revlog import RESCHEDULED
from ..planning.plan import Plan
from ..planning.settings import Exam, Settings
from ..translation import _
from .draft import Draft
from .exams import plan_after_exam, plan_for_exam
from .fitting import fit_parameters
from .folder import Marks
from .policy_cache import has_grown
from .study import Study
from .sync_marks import cards_synced_since_mark, mark_caught_up
from .tables import read_cards
from .writing import Applied, apply_plan

_CLOCK_SLACK_MS = 3_600_000  # a bulk write gives its rows ids a little in the future


def after_sync(study: Study) -> Applied:
    """Repairs cards that lost an answer, and gives our interval to those answered elsewhere.

    The mark moves only once that is done, so a sync on closing is caught up after the next one.
    """
    synced, received = cards_synced_since_mark(study.col)
    draft = Draft(study, np.array(synced, np.int64), just_synced=True)
    snapshot = draft.snapshot
    draft.movable &= np.isin(snapshot.cards.id, received + [r.card_id for r in draft.repairs])
    for group in draft.groups:  # earlier answers keep their dates until the user reschedules
        draft.movable[group.rows] &= (
            snapshot.touched_ms[group.rows] > group.preset.settings.enabled_at_ms
        )
    applied = _follow(draft, _("Update cards answered elsewhere"))
    mark_caught_up(study.col)
    return applied


def after_grading(study: Study, card_ids: Array) -> Applied:
    """For "Grade now", which passes the reviewer by."""
    return _follow(Draft(study, card_ids), _("Update graded cards"))


def plan_exam_today(study: Study, exam: Exam) -> Plan | None:
    """From today's states while the exam is ahead; its end once it is over; None on the day."""
    days = exam.days_from(study.clock.date)
    return None if days == 0 else (plan_for_exam if days > 0 else plan_after_exam)(study, exam)


def refits(study: Study) -> dict[int, Callable[[Settings], Settings]]:
    """With Anki's FSRS off, new parameters for the presets whose history has grown."""
    changes: dict[int, Callable[[Settings], Settings]] = {}
    for preset in study.presets:
        settings = preset.settings
        if settings.enabled and not preset.baseline.is_fsrs:
            answers = study.answer_count(preset)
            if not settings.fitted_parameters or has_grown(settings.fitted_answers, answers):
                fitted = fit_parameters(study.col, study.whole.group_of(preset)).w
                changes[preset.id] = partial(
                    replace, fitted_parameters=fitted, fitted_answers=answers
                )
    return changes


def cards_rescheduled_by_anki(study: Study) -> int:
    """Cards of ours that "Reschedule cards on change" has moved since this was last asked."""
    col = study.col
    marks = Marks(study.folder)
    assert col.db
    enabled = [p.settings.enabled_at_ms for p in study.presets if p.settings.enabled]
    since = max(marks.get("checked_ms", 0), min(enabled, default=0))
    newest = col.db.scalar("select max(id) from revlog") or 0
    card_ids = col.db.list(
        f"select distinct cid from revlog where id > ? and type = {RESCHEDULED}", since
    )
    marks.set(checked_ms=min(newest, int_time(1000) + _CLOCK_SLACK_MS))
    numbers = study.presets.numbers(read_cards(col, np.array(card_ids, np.int64)).deck)
    return int(np.array([preset.settings.enabled for preset in study.presets])[numbers].sum())


def _follow(draft: Draft, title: str) -> Applied:
    draft.skip_exam_cards()
    draft.diary.follow_policy()
    return apply_plan(draft.study.col, draft.plan(title), automatic=True)
