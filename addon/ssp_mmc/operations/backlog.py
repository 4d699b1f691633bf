"""Plans how to spread a backlog over the coming days, and how to keep a break free."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from ..cards.intervals import CardIntervals, across_presets
from ..cards.preset import Preset
from ..dates.backlog import LONGEST_DELAY, spread_backlog, take_break
from ..dates.plan import Plan
from ..errors import UserError
from ..memory.arrays import Array
from ..settings import Break, Settings, require_storable
from ..translation import _
from .catch_up import backlog_of, due_cards
from .collection import CollectionView
from .exam import with_new_forecast
from .reschedule import CardsToMove, cards_to_move, with_card_texts


def plan_spreading(view: CollectionView, search: str, *, days: int | None = None) -> Plan:
    """Returns a plan that spreads the due cards over `days`, in the order of a catch-up session.

    By default, that is as many days as it would take such sessions to clear them.
    """
    snapshot = view.cards(view.find(search))
    cards = cards_to_move(view, snapshot)
    due_ids = due_cards(view, search)
    # Like a session, this leaves out buried cards and those in the user's own filtered decks.
    is_due = np.isin(snapshot.cards.id[cards.builder.rows], due_ids)
    cards.builder.dates.reviews.movable[~is_due] = False

    def urgency(places: Array) -> Array:
        return across_presets(CardIntervals.urgency, cards.intervals, cards.builder.rows, places)

    days = _days_to_clear(view, search) if days is None else days
    spread_backlog(cards.builder.dates, urgency, days)
    return replace(_plan(view, cards, _("Spread the backlog")), backlog=len(due_ids))


def plan_break(view: CollectionView, search: str, *, first: date, last: date) -> Plan:
    """Returns a plan that moves cards out of a break, and stores the break in the settings.

    The break is stored so that later answers, reschedules and exams avoid those days too.
    """
    require_storable(search)
    today = view.clock.date
    pause = Break(search, first.isoformat(), last.isoformat())
    card_ids = view.find(search)
    cards = cards_to_move(view, view.cards(card_ids))
    rows = cards.builder.rows
    cost = partial(across_presets, CardIntervals.cost_of_review_on, cards.intervals, rows)
    take_break(cards.builder.dates, cost, first=(first - today).days, last=(last - today).days)
    concerned = {preset.id for preset in view.presets_with_cards(card_ids) if preset.is_on}

    def with_break(preset: Preset) -> Preset:
        if preset.id not in concerned:
            return preset
        ahead = [old for old in preset.settings.breaks if old.days_from(today)[1] >= 0]
        breaks = tuple(dict.fromkeys([*ahead, pause]))
        return replace(preset, settings=replace(preset.settings, breaks=breaks))

    # An exam's promise must allow for the break, or the exam would soon count as behind.
    later = CollectionView(view.col, with_break, folder=view.folder, store=view.store)
    renewed = {}
    for exam in view.presets.exams:
        # An exam whose cards are gone must not stand in the way of a break.
        with suppress(UserError):
            if exam.days_from(first) > 0:
                renewed[exam] = with_new_forecast(later, exam)

    def new_settings(preset: Preset) -> Settings:
        exams = tuple(renewed.get(exam, exam) for exam in preset.settings.exams)
        return replace(with_break(preset).settings, exams=exams)

    plan = _plan(view, cards, _("Take a break"))
    return replace(plan, settings=view.presets.changes(new_settings))


def _days_to_clear(view: CollectionView, search: str) -> int:
    forecast = backlog_of(view, search).forecast
    if forecast.days is not None:
        return forecast.days + 1
    return forecast.with_more_minutes.days + 1 if forecast.with_more_minutes else LONGEST_DELAY


def _plan(view: CollectionView, cards: CardsToMove, title: str) -> Plan:
    """Returns the plan for the moves that have been made, with what they do to recall."""
    dates = cards.builder.dates
    recall_on = partial(
        across_presets, CardIntervals.recall_on, cards.intervals, cards.builder.rows
    )
    moved = np.flatnonzero(dates.due != dates.reviews.due)
    before = recall_on(moved, np.maximum(dates.reviews.due[moved], 0))
    after = recall_on(moved, np.maximum(dates.due[moved], 0))
    change = float(np.mean(after - before)) if moved.size else None
    return with_card_texts(view, replace(cards.plan(title), recall_change=change))
