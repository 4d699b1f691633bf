"""Adds our columns to the card browser.

Rows are drawn at once with a placeholder. Our cells are computed in the background, and the table
is then redrawn.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakSet

from anki.collection import BrowserColumns, OpChanges
from aqt import mw
from aqt.browser import Browser, CellRow
from aqt.qt import sip

from ..labels import state_labels
from .loading import with_session

if TYPE_CHECKING:
    from ..cards.intervals import CardDetails

KEYS = ("sspMmcDifficulty", "sspMmcStability", "sspMmcRetrievability", "sspMmcMastery")

_cells: dict[int, list[str]] = {}
_cards_to_fetch: set[int] = set()
_browsers: WeakSet[Browser] = WeakSet()


def add_columns(columns: dict[str, BrowserColumns.Column]) -> None:
    for key, (name, explanation) in zip(KEYS, state_labels().items(), strict=True):
        # The star sets our columns apart from Anki's columns of the same names, and is short enough
        # to fit the header.
        label = f"{name}*"
        columns[key] = BrowserColumns.Column(
            key=key,
            cards_mode_label=label,
            notes_mode_label=label,
            cards_mode_tooltip=f"SSP-MMC: {explanation}",
            alignment=BrowserColumns.ALIGNMENT_CENTER,
        )


def on_open(browser: Browser) -> None:
    _browsers.add(browser)
    forget_cells()


def forget_cells() -> None:
    _cells.clear()


def fill_row(item_id: int, is_note: bool, row: CellRow, columns: Sequence[str]) -> None:
    places = {place: KEYS.index(key) for place, key in enumerate(columns) if key in KEYS}
    if is_note or not places:
        return
    if item_id not in _cells:
        if not _cards_to_fetch:
            mw.progress.single_shot(0, _fetch)
        _cards_to_fetch.add(item_id)
    for place, which in places.items():
        row.cells[place].text = _cells[item_id][which] if item_id in _cells else "…"


def _fetch() -> None:
    card_ids = list(_cards_to_fetch)
    _cards_to_fetch.clear()

    def show(details: dict[int, "CardDetails"]) -> None:
        from ..report.card_view import card_cells

        for card in card_ids:
            _cells[card] = card_cells(details[card]) if card in details else [""] * len(KEYS)
        for browser in _browsers:
            if not sip.isdeleted(browser) and browser.isVisible():
                browser.table.op_executed(OpChanges(browser_table=True), None, True)

    with_session(lambda session: session.look_up(card_ids, show))
