"""Notes each card's date on switching on, and finds it again on stopping."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
from anki.collection import Collection

from ..anki_io.presets import read_presets
from ..anki_io.queries import last_logged_ms
from ..anki_io.tables import read_cards
from ..cards.snapshot import CardRows, CardSnapshot
from ..errors import UserError
from ..memory.arrays import Array, select
from ..memory.revlog import value_at
from ..settings import SettingsChange
from ..storage.first_dates import FirstDates, add_first_dates, load_first_dates
from ..storage.folder import folder_of
from ..storage.records import applied_records
from .collection import CollectionView


def note_first_dates(col: Collection, changes: Mapping[int, SettingsChange]) -> None:
    """Notes the date of each review card in the presets that these changes switch on."""
    starting = {key for key, (old, new) in changes.items() if new.enabled and not old.enabled}
    if not starting:
        return
    decks = [deck for own in read_presets(col) if own.id in starting for deck in own.deck_ids]
    cards = read_cards(col, None)
    cards = select(cards, cards.is_review & np.isin(cards.deck, decks))
    logged_ms = last_logged_ms(col, cards.id)
    dates = FirstDates(id=cards.id, due=cards.due, interval=cards.interval, logged_ms=logged_ms)
    add_first_dates(folder_of(col.path), dates, created=col.crt)


def cards_with_original_dates(view: CollectionView) -> tuple[CardRows, Array]:
    """Returns all cards, each with the date that it would have if we had never moved it.

    Also returns a mask of the review cards for which that date is known. These are the cards whose
    last answer was not given under SSP-MMC, and those whose date was set by hand.
    """
    snapshot = view.all_cards
    cards = replace(
        snapshot.cards, due=snapshot.cards.due.copy(), interval=snapshot.cards.interval.copy()
    )
    log = snapshot.log
    answered_ms = value_at(log.time_ms, log.last_row(log.is_answer))
    is_known = cards.is_review.copy()
    for group in snapshot.groups:
        is_known[group.rows] &= ~group.preset.was_on(answered_ms[group.rows])
    # This computer noted the dates only if the preset was switched on here.
    is_noted = _put_noted_dates(view, cards)
    is_recorded = _take_back_recorded_moves(view, cards)
    _put_logged_dates(snapshot, cards, is_known & ~is_noted & ~is_recorded & ~log.is_set_by_hand)
    return cards, is_known | (cards.is_review & log.is_set_by_hand)


def _put_noted_dates(view: CollectionView, cards: CardRows) -> Array:
    """Gives `cards` the dates noted on switching on, and returns a mask of those that got one.

    A noted date holds until the card is answered, or gets a date from Anki or by hand.
    """
    noted = load_first_dates(view.folder, created=view.col.crt)
    _ids, rows, entries = np.intersect1d(cards.id, noted.id, return_indices=True)
    noted = select(noted, entries)
    log = view.all_cards.log
    holds = value_at(log.time_ms, log.last_row(~log.is_preview))[rows] == noted.logged_ms
    cards.due[rows[holds]] = noted.due[holds]
    cards.interval[rows[holds]] = noted.interval[holds]
    return np.isin(cards.id, noted.id[holds])


def _take_back_recorded_moves(view: CollectionView, cards: CardRows) -> Array:
    """Takes back the moves in this computer's rollback records, newest first, in `cards`.

    Returns a mask of the cards that changed. The records are needed because the command line writes
    records but notes no first dates.
    """
    is_recorded = np.zeros(len(cards.id), bool)
    for record in applied_records(view.col, view.folder):
        with suppress(UserError):
            changes = record.settings_changes(view.presets).values()
            if any(old.enabled and not new.enabled for old, new in changes):
                continue  # This record is of an earlier stop, which moved cards off our dates.
            moves = record.moves(view.col.crt)
            _ids, rows, entries = np.intersect1d(cards.id, moves.card_id, return_indices=True)
            moves = select(moves, entries)
            holds = cards.due[rows] == moves.new_due
            holds &= view.all_cards.touched_ms[rows] == moves.touched_ms
            cards.due[rows[holds]] = moves.old_due[holds]
            cards.interval[rows[holds]] = moves.old_interval[holds]
            is_recorded[rows[holds]] = True
    return is_recorded


def _put_logged_dates(snapshot: CardSnapshot, cards: CardRows, is_wanted: Array) -> None:
    """Gives the wanted cards the date that follows from their last logged interval.

    Another computer may have moved these cards, but their log still holds Anki's own interval.
    """
    for group in snapshot.groups:
        logged = group.logged_interval
        is_moved = (group.histories.length > 0) & (logged > 0) & (logged != group.cards.interval)
        is_moved &= is_wanted[group.rows]
        rows = group.rows[is_moved]
        cards.due[rows] = snapshot.clock.today + (group.last_day + logged)[is_moved]
        cards.interval[rows] = logged[is_moved]
