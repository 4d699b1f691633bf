"""The highest recall on a date."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from anki.collection import Collection
from aqt import mw
from aqt.qt import QCheckBox, qconnect

from ...collection.clock import Clock
from ...collection.configuring import add_exam
from ...collection.exams import plan_after_exam, plan_for_exam
from ...collection.study import Study
from ...planning.plan import Plan
from ...planning.settings import MOST_MINUTES, Exam
from ...translation import _
from ..widgets import choice, day_picker, form, heading, hint, number, on_edit, quietly
from .scope import Scope
from .tab import PlanTab

if TYPE_CHECKING:
    from ..window import Window


class ExamTab(PlanTab):
    def __init__(self, owner: "Window") -> None:
        super().__init__(owner)
        self.which = choice({})
        self.scope = Scope()
        self.which.setAccessibleName(_("Exam"))
        self.day = day_picker(Clock.of(mw.col).date + timedelta(30))
        self.minutes = number(1, MOST_MINUTES, 30, _("min"))
        self.end = QCheckBox(_("End this exam now"))
        self.rows = form(self)
        self.rows.addRow(heading(_("Exam")))
        self.rows.addRow(self.which)
        self.rows.addRow(_("Cards"), self.scope)
        self.rows.addRow(_("Date"), self.day)
        self.rows.addRow(_("Time a day"), self.minutes)
        self.rows.addRow(self.end)
        self.rows.addRow(
            hint(
                _(
                    "Each day is filled with the reviews that add most to your recall on the "
                    "date. The plan renews itself daily, also after missed days. Afterwards the "
                    "cards return to their usual goal."
                )
            )
        )
        self.reload()
        qconnect(self.which.currentIndexChanged, lambda _place: self._show_stored())
        on_edit(self, self.update_page)

    def reload(self) -> None:
        self.scope.offer(self.owner.deck_id, self.owner.selection)
        self.which.blockSignals(True)
        self.which.clear()
        for exam in self.owner.presets.exams:
            self.which.addItem(
                f"{exam.date}  {exam.search or _('The whole collection')}"[:80], exam
            )
        self.which.addItem(_("A new exam"), None)
        self.which.blockSignals(False)
        self._show_stored()

    def planner(self) -> Callable[[Study], Plan]:
        stored = self.which.currentData()
        if stored and self.end.isChecked():
            return lambda study: plan_after_exam(study, stored)
        search = stored.search if stored else self.scope.search()
        exam = Exam(search, self.day.date().toPyDate().isoformat(), self.minutes.value())
        return lambda study: plan_for_exam(study, exam)

    def settings_change(self) -> Callable[[Collection], None] | None:
        exams = list(self.plan.exams) if self.plan else []
        return (lambda col: add_exam(col, exams[0])) if exams else None

    def _show_stored(self) -> None:
        stored = self.which.currentData()
        self.rows.setRowVisible(self.scope, stored is None)
        self.rows.setRowVisible(self.end, stored is not None)
        with quietly(self.day, self.minutes, self.end):
            self.end.setChecked(False)
            if stored:
                self.day.setDate(date.fromisoformat(stored.date))
                self.minutes.setValue(stored.minutes_per_day)
