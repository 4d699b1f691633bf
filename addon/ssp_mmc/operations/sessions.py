"""Reads the cards from which a session is picked, and starts the session."""

import numpy as np
from anki.collection import Collection, OpChanges

from ..anki_io.session_decks import build_session_deck, session_deck
from ..anki_io.yielding import write
from ..cards.snapshot import CardSnapshot
from ..errors import UserError
from ..sessions.session import Material, StudySession
from ..storage.config_copy import copy_config, copy_from_before_sync
from ..storage.session_days import add_session_days
from ..translation import _
from .collection import CollectionView
from .solve import intervals_of
from .sync import restore_settings


def material_of(view: CollectionView, snapshot: CardSnapshot, *, key: str) -> list[Material]:
    """Returns the snapshot's chosen cards grouped by preset, with the largest group first.

    `key` is that of the session, whose own deck is about to be emptied.
    """
    own_deck = session_deck(view.col, key)
    parts = []
    for group in snapshot.groups:
        is_included = snapshot.chosen[group.rows] & ~group.cards.is_suspended
        if group.preset.is_on and is_included.any():
            is_free = np.isin(group.cards.filtered_deck, [0, own_deck.id if own_deck else 0])
            intervals = intervals_of(view, group)
            parts.append(Material(intervals=intervals, is_included=is_included, is_free=is_free))
    if not parts:
        raise UserError(_("That search finds no cards in a preset that uses SSP-MMC."))
    return sorted(parts, key=lambda part: -part.is_included.sum())


def start_session(
    col: Collection, session: StudySession, *, has_stored_exam: bool = False
) -> OpChanges | None:
    """Builds the session's deck and makes it the current deck, as one undo step.

    Returns None if the session has no cards.
    """
    if not session.size:
        return None
    if copy_from_before_sync(col):
        restore_settings(col)

    def build() -> None:
        build_session_deck(col, session, has_stored_exam=has_stored_exam)
        if not has_stored_exam:
            add_session_days(col, [col.sched.today])

    changes = write(col, build, title=_("Study session"))
    copy_config(col)
    return changes
