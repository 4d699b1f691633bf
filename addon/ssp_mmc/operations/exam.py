"""Plans for the cards of an exam, before its date and after it."""

from dataclasses import replace

import numpy as np

from ..anki_io.tables import find_cards
from ..calibration.settings import Exam, Settings
from ..errors import UserError
from ..memory.arrays import Array, joined
from ..memory.model import State
from ..scheduling.cards import CardSnapshot
from ..scheduling.exam import plan_exam, require_future
from ..scheduling.measurement import simulated_cards
from ..scheduling.plan import Plan
from ..scheduling.preset import Preset
from ..simulation.world import Limits, World
from ..translation import _
from .collection import CollectionView
from .reschedule import cards_to_move
from .solve import intervals_of, policy_of

_LONGEST_SEARCH = 4000  # settings are sent whole at every sync


def plan_for_exam(view: CollectionView, exam: Exam, *, override_manual: bool = False) -> Plan:
    require_future(exam.days_from(view.clock.date))
    snapshot = view.cards(find_cards(view.col, exam.search))
    sooner = [e for e in view.presets.exams if e.date < exam.date and e.search != exam.search]
    cards = cards_to_move(view, snapshot, override_manual=override_manual, left_to=sooner)
    rows, world = _exam_world(view, snapshot, exam)
    planned = plan_exam(world)
    day = np.full(len(snapshot.chosen), -1)
    day[rows] = planned.first_review
    day = day[cards.builder.rows]
    dates = cards.builder.dates
    movable = dates.reviews.movable
    is_overdue_already = (day == 0) & (dates.due < 0)
    before_exam = np.flatnonzero(movable & (day >= 0) & ~is_overdue_already)
    dates.move(before_exam, day[before_exam])
    dates.reviews = replace(dates.reviews, movable=movable & (day < 0))
    dates.follow_policy(first_day=world.days + 1, keep_due=False)
    return replace(cards.plan(_("Plan for an exam")), exams={exam: planned})


def plan_new_exam(view: CollectionView, exam: Exam) -> Plan:
    """Also stores it with its busiest preset, in place of any other exam on the same search."""
    if len(exam.search) > _LONGEST_SEARCH:
        raise UserError(
            _("That selection is too long to store. Tag the cards, and search for the tag.")
        )
    plan = plan_for_exam(view, exam)
    home = view.busiest_preset(view.find(exam.search), switched_on=True)

    def with_exam(preset: Preset) -> Settings:
        others = [old for old in preset.settings.exams if old.search != exam.search]
        added = [exam] if preset.id == home.id else []
        return replace(preset.settings, exams=(*others, *added))

    return replace(plan, settings=view.presets.changes(with_exam))


def plan_after_exam(view: CollectionView, exam: Exam) -> Plan:
    """Back to the usual goal. Whatever is due by now is spread out as well."""
    others = [other for other in view.presets.exams if other != exam]
    cards = cards_to_move(view, view.cards(find_cards(view.col, exam.search)), left_to=others)
    cards.builder.dates.follow_policy(keep_due=False)
    changes = view.presets.changes(lambda preset: preset.settings.without_exams([exam]))
    return replace(cards.plan(_("Return from an exam")), settings=changes)


def plan_exam_today(view: CollectionView, exam: Exam) -> Plan | None:
    """From today's states while the exam is ahead; its end once it is over; None on the day."""
    days = exam.days_from(view.clock.date)
    if days == 0:
        return None
    return plan_for_exam(view, exam) if days > 0 else plan_after_exam(view, exam)


def _exam_world(view: CollectionView, snapshot: CardSnapshot, exam: Exam) -> tuple[Array, World]:
    """The snapshot's rows that are in study for the exam, and their world.

    Each card has its own preset's state; the preset with the most answers speaks for the future.
    """
    groups = [
        group
        for group in snapshot.groups
        if group.preset.settings.enabled and snapshot.chosen[group.rows].any()
    ]
    if not groups:
        raise UserError(_("That search finds no cards in a preset that uses SSP-MMC."))
    rows = []
    parts = []
    new_cards = 0
    spent = 0.0
    for group in groups:
        own = intervals_of(view, group)
        times = own.policy.times
        chosen = snapshot.chosen[group.rows]
        histories = group.histories
        is_studied = group.is_studied & chosen
        rows.append(group.rows[is_studied])
        parts.append(
            simulated_cards(group, [own.policy.learner.model], times, own.priority).at(is_studied)
        )
        new_cards += int((chosen & group.cards.is_new & ~group.cards.is_suspended).sum())
        # The day's new cards have their time set aside anyway.
        is_older = chosen & (np.bincount(histories.card, histories.age, len(chosen)) > 0)
        is_spent = (histories.age == 0) & is_older[histories.card]
        spent += times.seconds(histories.taken_ms[is_spent]).sum() / 60
    preset = view.busiest_preset(view.find(exam.search), switched_on=True)
    learner = policy_of(view, preset).learner
    state = State.joined(state for part in parts for state in part.states.values())
    cards = replace(
        joined(parts),
        states={learner.model: state},
        new_cards=new_cards,
        new_per_day=preset.new_per_day,
    )
    if not cards.size:
        raise UserError(_("That search finds no cards to study."))
    limits = Limits(
        minutes=exam.minutes_per_day,
        reviews=preset.reviews_per_day,
        new_first=True,
        spent_today=spent,
    )
    days = exam.days_from(view.clock.date)
    return np.concatenate(rows), World(learner, cards, days, limits)
