"""Past reschedules with their rollback, and the way back to Anki's own scheduler."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from anki.collection import Collection
from aqt import mw
from aqt.qt import QListWidget, Qt, qconnect

from ...collection.configuring import switch_off
from ...collection.folder import folder_of
from ...collection.presets import Preset
from ...collection.records import Record, list_records
from ...collection.rescheduling import plan_hand_back
from ...collection.rollback import plan_rollback
from ...collection.study import Study
from ...errors import UserError
from ...planning.plan import Plan
from ...report import wording
from ...report.page import Section
from ...translation import _
from ..widgets import form, heading, hint, quietly
from .tab import PlanTab

if TYPE_CHECKING:
    from ..window import Window


class HistoryTab(PlanTab):
    def __init__(self, owner: "Window") -> None:
        super().__init__(owner)
        self.list = QListWidget()
        self.list.setAccessibleName(_("Roll back"))
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setStyleSheet("QListWidget::item { padding: 4px; min-height: 3em }")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries: list[Record | Preset] = []
        layout = form(self)
        layout.addRow(heading(_("Choose what to undo")))
        layout.addRow(self.list)
        layout.addRow(
            hint(
                _(
                    "A rollback restores the old dates, except on cards that you have answered "
                    "since. Stopping gives a preset's cards the dates that Anki would have given."
                )
            )
        )
        self.reload()
        qconnect(self.list.currentRowChanged, lambda _row: self.update_page())

    @property
    def chosen(self) -> Record | Preset:
        return self.entries[self.list.currentRow()]

    def reload(self) -> None:
        presets = {p.id: p for p in reversed(self.owner.presets) if p.settings.enabled}
        self.entries = [*list_records(folder_of(mw.col.path)), *presets.values()]
        with quietly(self.list):
            self.list.clear()
            self.list.addItems(map(_label, self.entries))
            self.list.setCurrentRow(0)

    def update_page(self) -> None:
        if self.entries:
            super().update_page()
        else:
            self.owner.stop()
            self.apply_button.setEnabled(False)
            self.owner.page.show_sections([Section(_("There is no reschedule to roll back."))])

    def planner(self) -> Callable[[Study], Plan]:
        chosen = self.chosen
        if isinstance(chosen, Record):
            return partial(plan_rollback, record=chosen)
        return partial(plan_hand_back, preset=chosen)

    def settings_change(self) -> Callable[[Collection], None] | None:
        chosen = self.chosen
        return None if isinstance(chosen, Record) else partial(switch_off, preset=chosen)


def _label(entry: Record | Preset) -> str:
    if isinstance(entry, Preset):
        return f"{_('Stop using SSP-MMC')}\n{entry.name}"
    when = f"{datetime.fromtimestamp(entry.time_ms / 1000):%Y-%m-%d %H:%M}"
    try:
        title, count = entry.summary()
    except UserError:
        return f"{_('Unreadable record')}\n{when}"
    return f"{title}\n" + "  ·  ".join(
        [when, wording.cards(count), *[_("rolled back")] * entry.is_undone]
    )
