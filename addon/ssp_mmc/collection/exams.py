"""Plans for the cards of an exam, before its date and after it."""

from dataclasses import replace

import numpy as np
from anki.consts import CARD_TYPE_NEW

from ..errors import UserError
from ..memory.arrays import Array, joined, select
from ..planning.exam import plan_exam, require_future
from ..planning.plan import Plan
from ..planning.settings import Exam
from ..simulation.simulator import Limits, World
from ..translation import _
from .draft import Draft
from .study import Study
from .tables import find_cards


def _exam_world(draft: Draft, exam: Exam) -> tuple[Array, World]:
    """The snapshot's rows that are in study for the exam, and their world.

    Each card has its own preset's state; the preset with the most answers speaks for the future.
    """
    study = draft.study
    snapshot = draft.snapshot
    if not draft.groups:
        raise UserError(_("That search finds no cards in a preset that uses SSP-MMC."))
    rows = []
    decks = []
    new_cards = 0
    spent = 0.0
    for group in draft.groups:
        times = study.tuning(group.preset).times
        chosen = snapshot.chosen[group.rows]
        histories = group.histories
        studied, deck = study.deck(group, times)
        rows.append(group.rows[studied & chosen])
        decks.append(select(deck, chosen[studied]))
        new_cards += int(
            (chosen & (group.cards.type == CARD_TYPE_NEW) & ~group.cards.is_suspended).sum()
        )
        # The day's new cards have their time set aside anyway.
        is_older = chosen & (np.bincount(histories.card, histories.age, len(chosen)) > 0)
        spent += (
            times.seconds(histories.taken_ms[(histories.age == 0) & is_older[histories.card]]).sum()
            / 60
        )
    preset = study.busiest_preset(study.find(exam.search), switched_on=True)
    deck = replace(joined(decks), new_cards=new_cards, new_per_day=preset.new_per_day)
    if not deck.size:
        raise UserError(_("That search finds no cards to study."))
    limits = Limits(exam.minutes_per_day, preset.reviews_per_day, new_first=True, spent_today=spent)
    days = exam.days_from(study.clock.date)
    return np.concatenate(rows), World(study.tuning(preset).learner, deck, days, limits)


def plan_for_exam(study: Study, exam: Exam, *, override_manual: bool = False) -> Plan:
    require_future(exam.days_from(study.clock.date))
    draft = Draft(study, find_cards(study.col, exam.search), override_manual=override_manual)
    draft.skip_exam_cards(
        e for e in study.presets.exams if e.date < exam.date and e.search != exam.search
    )
    rows, world = _exam_world(draft, exam)
    planned = plan_exam(world)
    day = np.full(len(draft.movable), -1)
    day[rows] = planned.first_review
    day = day[draft.rows]
    diary = draft.diary
    movable = diary.bookings.movable
    is_overdue_already = (day == 0) & (diary.due < 0)
    cards = np.flatnonzero(movable & (day >= 0) & ~is_overdue_already)
    diary.move(cards, day[cards])
    draft.restrict(movable & (day < 0))
    diary.follow_policy(first_day=world.days + 1, keep_due=False)
    return replace(draft.plan(_("Plan for an exam")), exams={exam: planned})


def plan_after_exam(study: Study, exam: Exam) -> Plan:
    """Back to the usual goal. Whatever is due by now is spread out as well."""
    draft = Draft(study, find_cards(study.col, exam.search))
    draft.skip_exam_cards(other for other in study.presets.exams if other != exam)
    draft.diary.follow_policy(keep_due=False)
    return replace(draft.plan(_("Return from an exam")), ends_exams=(exam,))
