"""The tab for rolling back past operations, and for returning to Anki's own scheduler."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import NamedTuple

from aqt import mw
from aqt.qt import QListWidget, Qt, qconnect

from ...dates.plan import Plan
from ...errors import UserError
from ...operations.change_settings import changes_to_switch_off
from ...operations.collection import CollectionView
from ...operations.rollback import plan_rollback
from ...operations.stop import plan_stop
from ...report import wording
from ...report.page import Section
from ...storage.folder import folder_of
from ...storage.records import Record, applied_records, list_records
from ...translation import _
from ..panel import Panel, stack_panels
from ..widgets import signals_blocked
from .host import TabHost
from .tab import PlanTab


class Entry(NamedTuple):
    label: str
    planner: Callable[[CollectionView], Plan]
    action: str  # This is the label of the button that applies the plan.
    # If the entry is a collapsed group of automatic updates, these are their records.
    folded: tuple[Record, ...] = ()


class HistoryTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setStyleSheet("QListWidget::item { padding: 4px; min-height: 3em }")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries: list[Entry] = []
        self._unfolded: set[Record] = set()
        panel = Panel(_("Undo a change, or stop"))
        panel.add(
            self.list,
            _("Choose one"),
            _(
                "Undoing restores the old dates, except on cards that you have answered since. "
                "Stopping gives your cards the dates that Anki would have given."
            ),
        )
        stack_panels(self, panel)

        self.reload()
        qconnect(self.list.currentRowChanged, self._on_row)

    def reload(self) -> None:
        folder = folder_of(mw.col.path)
        applied = applied_records(mw.col, folder)
        entries = []
        for is_automatic, run in groupby(list_records(folder), lambda record: record.is_automatic):
            records = tuple(run)
            own = [
                Entry(
                    _label(record, is_applied=record in applied),
                    partial(plan_rollback, record=record),
                    _("Undo this change"),
                )
                for record in records
            ]
            if is_automatic and len(own) > 1 and self._unfolded.isdisjoint(records):
                label = _("{count} automatic updates").format(count=len(own))
                own = [own[0]._replace(label=f"{label}\n{_('Click to list them')}", folded=records)]
            entries += own
        # Unused and deleted presets are listed too, because a clone of such a preset may still have
        # our shortened learning steps.
        names = {config["id"]: config["name"] for config in mw.col.decks.all_config()}
        stoppable: dict[int | None, str] = {
            key: names.get(key, _("A deleted preset")) for key in changes_to_switch_off(mw.col)
        }
        if len(stoppable) > 1:
            stoppable = {None: _("All presets"), **stoppable}
        entries += [
            Entry(
                f"{_('Stop using SSP-MMC')}\n{name}",
                partial(plan_stop, preset_id=preset_id),
                _("Stop using SSP-MMC"),
            )
            for preset_id, name in stoppable.items()
        ]
        self.entries = entries
        with signals_blocked(self.list):
            self.list.clear()
            self.list.addItems([entry.label for entry in entries])
            self.list.setCurrentRow(
                next((row for row, entry in enumerate(entries) if not entry.folded), 0)
            )

    def update_page(self) -> None:
        if self.entries:
            self.apply_button.setText(self.entries[self.list.currentRow()].action)
            super().update_page()
        else:
            self.owner.stop()
            self.apply_button.setEnabled(False)
            self.owner.page.show_sections([Section(_("There is nothing to undo"))])

    def planner(self) -> Callable[[CollectionView], Plan]:
        return self.entries[self.list.currentRow()].planner

    def _on_row(self, row: int) -> None:
        if folded := self.entries[row].folded:
            self._unfolded.update(folded)
            self.reload()
            with signals_blocked(self.list):
                self.list.setCurrentRow(row)
        self.update_page()


def _label(record: Record, *, is_applied: bool) -> str:
    when = f"{datetime.fromtimestamp(record.id / 1000):%Y-%m-%d %H:%M}"
    try:
        title, count = record.summary()
    except UserError:
        return f"{_('Unreadable record')}\n{when}"
    details = [when, wording.cards(count)] if count else [when]
    if not is_applied:
        details.append(_("undone"))
    return f"{title}\n{'  ·  '.join(details)}"
