"""The tab for planning an exam, which aims for the highest recall on a given date."""

from collections.abc import Callable
from datetime import date, timedelta

from aqt import mw
from aqt.qt import qconnect

from ...anki_io.searches import exam_title
from ...anki_io.tables import read_clock
from ...dates.plan import Plan
from ...operations.collection import CollectionView
from ...operations.exam import plan_end_of_exams, plan_new_exam
from ...settings import MOST_MINUTES, Exam
from ...translation import _
from ..panel import Panel, stack_panels
from ..widgets import TickLine, choice, day_picker, hint, number, on_edit, signals_blocked
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class ExamTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        # An exam moves no cards, so there are no moves to browse.
        self.actions_row.remove(self.browse_button)
        self.which = choice({})
        self.scope = Scope()
        self.which.setAccessibleName(_("Exam"))
        self.day = day_picker(read_clock(mw.col).date + timedelta(30))
        self.minutes = number(1, MOST_MINUTES, 30, _("min"))
        end = TickLine(_("End this exam now"))
        self.end = end.box

        panel = Panel(_("Prepare for an exam"))
        self._which_row = panel.add(self.which)
        self._scope_row = panel.add(self.scope, _("Cards"))
        panel.add(self.day, _("Date"))
        panel.add(self.minutes, _("Time a day"))
        self._end_row = panel.add(end)
        explanation = _(
            "The exam will appear under your decks, with a button that starts each day's session "
            "of the most useful cards. No due date is moved."
        )
        panel.add(hint(explanation))
        stack_panels(self, panel)
        qconnect(self.end.toggled, lambda _is_ticked: self._name_button())

        self.reload()
        qconnect(self.which.currentIndexChanged, lambda _place: self._show_stored())
        on_edit(self, self.update_page)

    def reload(self) -> None:
        self.scope.offer(self.owner.deck_id, self.owner.selection)
        self.which.blockSignals(True)
        self.which.clear()
        for exam in self.owner.presets.exams:
            self.which.addItem(f"{exam.date}  {exam_title(mw.col, exam)}", exam)
        self.which.addItem(_("A new exam"), None)
        self.which.blockSignals(False)
        self._show_stored()

    def planner(self) -> Callable[[CollectionView], Plan]:
        stored = self.which.currentData()
        if stored and self.end.isChecked():
            return lambda view: plan_end_of_exams(view, [stored])
        search = stored.search if stored else self.scope.search()
        exam = Exam(
            search,
            self.day.date().toPyDate().isoformat(),
            self.minutes.value(),
            stored.decks if stored else (),
        )
        return lambda view: plan_new_exam(view, exam)

    def _show_stored(self) -> None:
        stored = self.which.currentData()
        self._which_row.setVisible(self.which.count() > 1)
        self._scope_row.setVisible(stored is None)
        self._end_row.setVisible(stored is not None)
        with signals_blocked(self.day, self.minutes, self.end):
            self.end.setChecked(False)
            if stored:
                self.day.setDate(date.fromisoformat(stored.date))
                self.minutes.setValue(stored.minutes_per_day)
        self._name_button()

    def _name_button(self) -> None:
        self.apply_button.setText(_("End the exam") if self.end.isChecked() else _("Save the exam"))
