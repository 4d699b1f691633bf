"""Gives our intervals to cards that were answered outside our reviewer, as on a phone."""

import numpy as np
from anki.utils import int_time

from ..anki_io.queries import (
    cards_answered_since,
    cards_rescheduled_since,
    newest_log_time_ms,
    our_last_intervals,
)
from ..anki_io.sync_state import cards_with_answers_synced_since, next_usn
from ..anki_io.tables import read_cards
from ..dates.follow_policy import follow_policy
from ..memory.arrays import Array
from ..storage.marks import read_marks, update_marks
from ..translation import _
from .apply import Applied, apply_plan
from .collection import CollectionView
from .reschedule import cards_to_move

_CLOCK_SLACK_MS = 3_600_000  # A bulk write gives its log rows ids that lie a little in the future.


def after_sync(view: CollectionView) -> Applied:
    """Gives our intervals to the cards whose answers have been synced since this last ran.

    The stored `usn` advances only after the cards are written. So answers that arrive in the sync
    on closing Anki are handled after the next sync.
    """
    usn = next_usn(view.col)
    since = read_marks(view.folder).usn
    answered = cards_with_answers_synced_since(view.col, usn if since is None else since)
    cards = read_cards(view.col, np.array(answered, np.int64))
    card_ids = cards.id[our_last_intervals(view.col, cards.id) != cards.interval]
    applied = _update(view, card_ids, _("Update cards answered elsewhere"))
    update_marks(view.folder, usn=usn)
    return applied


def after_grading(view: CollectionView, since_ms: int) -> Applied:
    """Gives our intervals to cards answered with "Grade now", which bypasses the reviewer."""
    return _update(view, cards_answered_since(view.col, since_ms), _("Update graded cards"))


def cards_rescheduled_by_anki(view: CollectionView) -> int:
    """Counts the cards that "Reschedule cards on change" has moved since the last call.

    Only cards in presets that are switched on count.
    """
    on_since = min((preset.switched_ms[-1] for preset in view.presets.enabled), default=0)
    newest = min(newest_log_time_ms(view.col), int_time(1000) + _CLOCK_SLACK_MS)
    card_ids = cards_rescheduled_since(view.col, max(read_marks(view.folder).checked_ms, on_since))
    update_marks(view.folder, checked_ms=newest)
    is_on = np.array([preset.is_on for preset in view.presets])
    return int(is_on[view.presets.numbers(read_cards(view.col, card_ids).deck)].sum())


def _update(view: CollectionView, card_ids: Array, title: str) -> Applied:
    snapshot = view.cards(card_ids)
    needs_date = np.zeros(len(snapshot.chosen), bool)
    for group in snapshot.groups:
        # Answers from a time when the preset was off keep their dates until the user reschedules.
        was_on = group.preset.was_on(snapshot.touched_ms[group.rows])
        # A card that was moved after its answer keeps its date, whichever computer moved it.
        needs_date[group.rows] = was_on & group.is_due_as_logged & ~group.is_left_to_anki
    cards = cards_to_move(view, snapshot.narrowed(needs_date))
    follow_policy(cards.builder.dates)
    return apply_plan(view.col, cards.plan(title), automatic=True)
