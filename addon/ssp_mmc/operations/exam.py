"""Plans study for an exam. No due date moves: each day's cards go into a filtered deck."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from anki.collection import Collection, OpChanges
from anki.decks import DeckId

from ..anki_io.searches import decks_named_in, exam_deck_name, exam_title, present_search
from ..anki_io.session_decks import build_session_deck, session_deck
from ..anki_io.tables import find_cards
from ..anki_io.yielding import write
from ..cards.preset import Preset
from ..dates.plan import FORECAST_DAYS, Moves, Plan, Workload
from ..errors import UserError
from ..sessions.exam_forecast import (
    ExamStatus,
    ExamWorld,
    exam_status,
    forecast_exam,
    new_per_day_needed,
    require_coming,
)
from ..sessions.exam_session import (
    ExamCards,
    ExamSession,
    cards_for_rebuilding,
    exam_world,
    pick_cards,
)
from ..settings import Exam, Settings, require_storable
from ..translation import _
from .apply import apply_plan
from .collection import CollectionView
from .reschedule import plan_reschedule
from .session_decks import tidy_session_decks
from .solve import intervals_of

_WEAK_RECALL = 0.75  # This is roughly the recall of the cards that Rebuild picks on a phone.


def plan_exam(view: CollectionView, exam: Exam) -> Plan:
    """Returns a plan that holds the exam's forecast and today's session."""
    parts = _exam_cards(view, exam)
    forecast = forecast_exam(_world(view, exam, parts), exam.days_from(view.clock.date))
    session = _session(view, exam, parts)
    plan = _plan_without_moves(view, _("Plan for an exam"))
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
    return replace(_plan_without_moves(view, _("End an exam")), settings=changes)


def status_of(view: CollectionView, exam: Exam) -> ExamStatus:
    world = _world(view, exam, _exam_cards(view, exam))
    return exam_status(exam, world, title=exam_title(view.col, exam), today=view.clock.date)


def start_session(view: CollectionView, exam: Exam) -> OpChanges | None:
    """Builds today's session deck and makes it the current deck, as one undo step.

    Returns None if nothing is left to study today.
    """
    col = view.col
    session = _session(view, exam, _exam_cards(view, exam))
    if not session.size:
        return None
    build = partial(build_session_deck, col, session, has_stored_exam=True)
    return write(col, build, title=_("Exam session"))


def tidy_exams(col: Collection) -> OpChanges:
    """Ends the exams that are past, and sends home the cards left in earlier days' sessions."""
    view = CollectionView(col, accept_stale=True)
    over = [exam for exam in view.presets.exams if exam.days_from(view.clock.date) < 0]
    changes = apply_plan(col, plan_end_of_exams(view, over), automatic=True).changes
    changes.MergeFrom(tidy_session_decks(col))
    return changes


def plan_exam_upgrade(view: CollectionView, exam: Exam) -> Plan:
    """Returns a plan that converts an exam of release 1.0.0.

    Such an exam has no first forecast, and it gave its cards dates of its own. The plan adds the
    forecast and reschedules the cards.
    """
    plan = plan_reschedule(view, view.find(exam.search))
    return replace(plan, settings=plan_new_exam(view, exam).settings)


def _exam_cards(view: CollectionView, exam: Exam) -> list[ExamCards]:
    """Returns the exam's cards grouped by preset, with the largest group first."""
    require_coming(exam.days_from(view.clock.date))
    snapshot = view.cards(find_cards(view.col, present_search(view.col, exam)))
    own_deck = session_deck(view.col, exam.key)
    parts = []
    for group in snapshot.groups:
        is_material = snapshot.chosen[group.rows] & ~group.cards.is_suspended
        if group.preset.is_on and is_material.any():
            is_free = np.isin(group.cards.filtered_deck, [0, own_deck.id if own_deck else 0])
            parts.append(
                ExamCards(
                    intervals=intervals_of(view, group), is_material=is_material, is_free=is_free
                )
            )
    if not parts:
        raise UserError(_("That search finds no cards in a preset that uses SSP-MMC."))
    return sorted(parts, key=lambda part: -part.is_material.sum())


def _world(view: CollectionView, exam: Exam, parts: list[ExamCards]) -> ExamWorld:
    return exam_world(
        parts,
        days=exam.days_from(view.clock.date),
        minutes=exam.minutes_per_day,
        preset_size=view.amount_studied(parts[0].group.preset).cards,
    )


def _session(view: CollectionView, exam: Exam, parts: list[ExamCards]) -> ExamSession:
    days = exam.days_from(view.clock.date)
    reviews, new_cards = pick_cards(parts, days_left=days, minutes=exam.minutes_per_day)
    learner = parts[0].intervals.policy.learner
    seconds = 60 * exam.minutes_per_day
    unseen = sum(int(part.is_unseen.sum()) for part in parts) - len(new_cards)
    usual_new = min(new_per_day_needed(unseen, days), int(seconds / 2 / learner.new_card_cost))
    seconds_each = float(learner.expected_seconds(_WEAK_RECALL))
    # The deck's name is exported with its cards, so it must not quote the user's search.
    title = exam_title(view.col, exam) if exam_deck_name(view.col, exam) else exam.date
    return ExamSession(
        exam=exam.key,
        name=_("Exam: {title}").format(title=title.replace("::", " › ")),
        search=_search_by_ids(view, exam, parts),
        reviews=reviews,
        new_cards=new_cards,
        usual_reviews=int((seconds - usual_new * learner.new_card_cost) / seconds_each),
        usual_new_cards=usual_new,
    )


def _search_by_ids(view: CollectionView, exam: Exam, parts: list[ExamCards]) -> str:
    """Returns a search for the exam's cards that holds nothing that the user typed."""
    if exam_deck_name(view.col, exam):
        decks = view.col.decks.deck_and_child_ids(DeckId(exam.decks[0][1]))
        return "did:" + ",".join(map(str, decks))
    if not exam.search.strip():
        return "deck:*"
    card_ids = cards_for_rebuilding(parts, days_left=exam.days_from(view.clock.date))
    return "cid:" + ",".join(map(str, card_ids.tolist()))


def _plan_without_moves(view: CollectionView, title: str) -> Plan:
    none = np.zeros(0, int)
    return Plan(
        title=title,
        today=view.clock.today,
        moves=Moves.none(),
        kept=0,
        skipped={},
        due_before=view.cards_due[:FORECAST_DAYS],
        workload=Workload.of(before=none, after=none, seconds=0),
    )
