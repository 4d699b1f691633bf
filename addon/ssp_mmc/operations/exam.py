"""Plans study for an exam. No due date moves: each day's cards go into a filtered deck."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from anki.collection import Collection, OpChanges
from anki.decks import DeckId

from ..anki_io.searches import decks_named_in, exam_deck_name, exam_title, present_search
from ..anki_io.tables import find_cards
from ..cards.preset import Preset
from ..dates.plan import Plan
from ..sessions.exam_cards import cards_for_rebuilding, exam_world, pick_exam_cards
from ..sessions.exam_forecast import (
    ExamStatus,
    ExamWorld,
    exam_status,
    forecast_exam,
    new_per_day_needed,
    require_coming,
)
from ..sessions.exam_scheduler import Countdown
from ..sessions.session import Material, RebuildRule, StudySession
from ..settings import Exam, Settings, require_storable
from ..translation import _
from .apply import apply_plan
from .collection import CollectionView
from .ended_exams import remember_ended_exams
from .reschedule import plan_reschedule, plan_without_moves
from .session_decks import tidy_session_decks
from .sessions import material_of, start_session

_WEAK_RECALL = 0.75  # This is roughly the recall of the cards that Rebuild picks on a phone.


def plan_exam(view: CollectionView, exam: Exam) -> Plan:
    """Returns a plan that holds the exam's forecast and today's session."""
    parts = _exam_cards(view, exam)
    forecast = forecast_exam(_world(view, exam, parts), exam.days_from(view.clock.date))
    session = _session(view, exam, parts)
    plan = plan_without_moves(view, _("Plan for an exam"))
    return replace(plan, exams={exam: forecast}, session=session if session.size else None)


def plan_new_exam(view: CollectionView, exam: Exam) -> Plan:
    """Returns a plan that stores the exam, replacing any other exam with the same search.

    The exam is stored in the settings of the busiest preset among its cards.
    """
    require_storable(exam.search)
    view.find(exam.search)  # This raises an error that says what is wrong with a bad search.
    exam = replace(exam, decks=exam.decks or decks_named_in(view.col, exam.search))
    plan = plan_exam(view, exam)
    with_forecast = replace(exam, promise=plan.exams[exam].promise(view.clock.date))
    home = view.busiest_preset(view.find(present_search(view.col, exam)), switched_on=True)

    def with_exam(preset: Preset) -> Settings:
        others = [old for old in preset.settings.exams if old.key != exam.key]
        added = [with_forecast] if preset.id == home.id else []
        return replace(preset.settings, exams=(*others, *added))

    return replace(plan, session=None, settings=view.presets.changes(with_exam))


def plan_end_of_exams(view: CollectionView, exams: Sequence[Exam]) -> Plan:
    changes = view.presets.changes(lambda preset: preset.settings.without_exams(exams))
    return replace(plan_without_moves(view, _("End an exam")), settings=changes)


def status_of(view: CollectionView, exam: Exam) -> ExamStatus:
    world = _world(view, exam, _exam_cards(view, exam))
    return exam_status(exam, world, title=exam_title(view.col, exam), today=view.clock.date)


def start_exam_session(view: CollectionView, exam: Exam) -> OpChanges | None:
    """Builds today's session deck. Returns None if nothing is left to study today."""
    session = _session(view, exam, _exam_cards(view, exam))
    return start_session(view.col, session, has_stored_exam=True)


def with_new_forecast(view: CollectionView, exam: Exam) -> Exam:
    """Returns the exam with a first forecast that starts from today."""
    world = _world(view, exam, _exam_cards(view, exam))
    forecast = forecast_exam(world, exam.days_from(view.clock.date))
    return replace(exam, promise=forecast.promise(view.clock.date))


def tidy_exams(col: Collection) -> OpChanges:
    """Ends the exams that are past, and sends home the cards left in earlier days' sessions."""
    view = CollectionView(col, accept_stale=True)
    over = [exam for exam in view.presets.exams if exam.days_from(view.clock.date) < 0]
    changes = apply_plan(col, plan_end_of_exams(view, over), automatic=True).changes
    remember_ended_exams(view, over)
    changes.MergeFrom(tidy_session_decks(col))
    return changes


def plan_exam_upgrade(view: CollectionView, exam: Exam) -> Plan:
    """Returns a plan that converts an exam of release 1.0.0.

    Such an exam has no first forecast, and it gave its cards dates of its own. The plan adds the
    forecast and reschedules the cards.
    """
    plan = plan_reschedule(view, view.find(exam.search))
    return replace(plan, settings=plan_new_exam(view, exam).settings)


def _exam_cards(view: CollectionView, exam: Exam) -> list[Material]:
    require_coming(exam.days_from(view.clock.date))
    snapshot = view.cards(find_cards(view.col, present_search(view.col, exam)))
    return material_of(view, snapshot, key=exam.key)


def _countdown(view: CollectionView, exam: Exam, parts: list[Material]) -> Countdown:
    """Returns the days until the exam. A break counts if it covers most of the exam's cards."""
    days = exam.days_from(view.clock.date)
    card_ids = np.concatenate([part.group.cards.id[part.is_included] for part in parts])
    breaks = [pause for pause in view.breaks(card_ids) if pause.cards.mean() > 0.5]
    days_off = (day for pause in breaks for day in range(pause.first, pause.last + 1))
    return Countdown(days, frozenset(day for day in days_off if 0 <= day < days))


def _world(view: CollectionView, exam: Exam, parts: list[Material]) -> ExamWorld:
    return exam_world(
        parts,
        _countdown(view, exam, parts),
        minutes=exam.minutes_per_day,
        preset_size=view.amount_studied(parts[0].group.preset).cards,
    )


def _session(view: CollectionView, exam: Exam, parts: list[Material]) -> StudySession:
    left = _countdown(view, exam, parts)
    cards = pick_exam_cards(parts, left, minutes=exam.minutes_per_day)
    learner = parts[0].intervals.policy.learner
    seconds = 60 * exam.minutes_per_day
    unseen = sum(int(part.is_unseen.sum()) for part in parts) - len(cards.new_cards)
    most_new = int(seconds / 2 / learner.new_card_cost)
    usual_new = min(new_per_day_needed(unseen, left.study_days), most_new)
    seconds_for_reviews = seconds - usual_new * learner.new_card_cost
    usual_reviews = int(seconds_for_reviews / learner.expected_seconds(_WEAK_RECALL))
    # The deck's name is exported with its cards, so it must not quote the user's search.
    title = exam_title(view.col, exam) if exam_deck_name(view.col, exam) else exam.date
    search = _search_by_ids(view, exam, parts)
    return StudySession(
        key=exam.key,
        name=_("Exam: {title}").format(title=title.replace("::", " › ")),
        cards=cards,
        rebuild_rules=(
            RebuildRule(f"{search} is:new", usual_new),
            RebuildRule(f"{search} -is:new -rated:1", usual_reviews, weakest_first=True),
        ),
    )


def _search_by_ids(view: CollectionView, exam: Exam, parts: list[Material]) -> str:
    """Returns a search for the exam's cards that holds nothing that the user typed."""
    if exam_deck_name(view.col, exam):
        decks = view.col.decks.deck_and_child_ids(DeckId(exam.decks[0][1]))
        return "did:" + ",".join(map(str, decks))
    if not exam.search.strip():
        return "deck:*"
    card_ids = cards_for_rebuilding(parts, days_left=exam.days_from(view.clock.date))
    return "cid:" + ",".join(map(str, card_ids.tolist()))
