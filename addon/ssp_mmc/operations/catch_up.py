"""Gives our intervals to cards that were answered where we could not."""

from dataclasses import replace

import numpy as np
from anki.utils import int_time

from ..anki_io.queries import cards_answered_since, cards_rescheduled_since, newest_log_time_ms
from ..anki_io.tables import read_cards
from ..memory.arrays import Array
from ..scheduling.follow_policy import follow_policy
from ..storage.marks import read_marks, update_marks
from ..translation import _
from .apply import Applied, apply_plan
from .collection import CollectionView
from .reschedule import cards_to_move
from .sync import cards_answered_elsewhere, mark_caught_up

_CLOCK_SLACK_MS = 3_600_000  # a bulk write gives its rows ids a little in the future


def after_sync(view: CollectionView) -> Applied:
    """The mark moves only afterwards, so a sync on closing is caught up after the next one."""
    applied = _update(
        view, cards_answered_elsewhere(view.col), _("Update cards answered elsewhere")
    )
    mark_caught_up(view.col)
    return applied


def after_grading(view: CollectionView, since_ms: int) -> Applied:
    """For "Grade now", which passes the reviewer by."""
    return _update(view, cards_answered_since(view.col, since_ms), _("Update graded cards"))


def cards_rescheduled_by_anki(view: CollectionView) -> int:
    """Cards of ours that "Reschedule cards on change" has moved since this was last asked."""
    on_since = min((preset.switched_ms[-1] for preset in view.presets.enabled), default=0)
    newest = min(newest_log_time_ms(view.col), int_time(1000) + _CLOCK_SLACK_MS)
    card_ids = cards_rescheduled_since(view.col, max(read_marks(view.folder).checked_ms, on_since))
    update_marks(view.folder, lambda marks: replace(marks, checked_ms=newest))
    is_on = np.array([preset.settings.enabled for preset in view.presets])
    return int(is_on[view.presets.numbers(read_cards(view.col, card_ids).deck)].sum())


def _update(view: CollectionView, card_ids: Array, title: str) -> Applied:
    snapshot = view.cards(card_ids)
    # Answers from a time when the preset was off keep their dates until the user reschedules.
    was_on = np.zeros(len(snapshot.chosen), bool)
    for group in snapshot.groups:
        was_on[group.rows] = group.preset.was_on(snapshot.touched_ms[group.rows])
    cards = cards_to_move(view, snapshot.narrowed(was_on))
    follow_policy(cards.builder.dates)
    return apply_plan(view.col, cards.plan(title), automatic=True)
