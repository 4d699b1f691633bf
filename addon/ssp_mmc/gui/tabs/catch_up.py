"""The tab for catching up: a session for today, spreading the backlog, or taking a break."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from aqt import mw
from aqt.qt import QButtonGroup, QRadioButton, qconnect

from ...anki_io.tables import read_clock
from ...dates.backlog import LONGEST_DELAY
from ...dates.plan import Plan
from ...operations.backlog import plan_break, plan_spreading
from ...operations.catch_up import CatchUpPreview, preview_catch_up
from ...operations.collection import CollectionView
from ...report.backlog_view import catch_up_section
from ...sessions.session import StudySession
from ...settings import MOST_MINUTES
from ...translation import _
from ..panel import Panel, stack_panels
from ..studying import catch_up
from ..widgets import day_picker, hint, number, on_edit
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class CatchUpTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        today = read_clock(mw.col).date
        self._session: StudySession | None = None
        self.scope = Scope()
        self.study = QRadioButton(_("Study the most useful cards now"))
        self.spread = QRadioButton(_("Spread overdue cards over some days"))
        self.pause = QRadioButton(_("Take a break"))
        self.study.setChecked(True)
        self.explanation = hint("")
        self.minutes = number(0, MOST_MINUTES, unit=_("min"))
        self.minutes.setSpecialValueText(_("My usual time"))
        self.days = number(0, LONGEST_DELAY, unit=_("days"))
        self.days.setSpecialValueText(_("Automatic"))
        self.first, self.last = (day_picker(today + timedelta(days)) for days in (7, 13))
        panel = Panel(_("Catch up or take a break"))
        panel.add(self.scope, _("Cards"))
        self._choices = QButtonGroup(self)
        for choice in (self.study, self.spread, self.pause):
            panel.add(choice)
            self._choices.addButton(choice)
            qconnect(choice.clicked, lambda _is_ticked: self.update_page())
        panel.add(self.explanation)
        self._rows = {
            panel.add(self.minutes, _("Time")): self.study,
            panel.add(self.days, _("Spread over")): self.spread,
            panel.add(self.first, _("First day off")): self.pause,
            panel.add(self.last, _("Last day off")): self.pause,
        }
        stack_panels(self, panel)

        self.reload()
        on_edit(self, self.update_page)

    def reload(self) -> None:
        self.scope.offer(self.owner.deck_id, self.owner.selection)

    def update_page(self) -> None:
        self._show_inputs()
        if not self.study.isChecked():
            super().update_page()
            return
        self.withdraw_plan()
        minutes = self.minutes.value() or None
        preview = partial(preview_catch_up, search=self.scope.search(), minutes=minutes)
        self.owner.run(lambda: preview(self.owner.view), self._offer_session)

    def planner(self) -> Callable[[CollectionView], Plan]:
        search = self.scope.search()
        if self.spread.isChecked():
            return partial(plan_spreading, search=search, days=int(self.days.value()) or None)
        first, last = (picker.date().toPyDate() for picker in (self.first, self.last))
        return partial(plan_break, search=search, first=first, last=last)

    def apply(self) -> None:
        if not self.study.isChecked():
            super().apply()
        elif session := self._session:
            catch_up(lambda _view: session)
            self.owner.close()

    def _offer_session(self, preview: CatchUpPreview) -> None:
        self._session = preview.session
        self.owner.page.show_sections([catch_up_section(preview, read_clock(mw.col).date)])
        self.apply_button.setEnabled(preview.session.size > 0)

    def _show_inputs(self) -> None:
        is_session = self.study.isChecked()
        if is_session:
            explanation = _(
                "This starts a session with the due cards that help you most in the time that "
                "you have. No due date is moved."
            )
        elif self.spread.isChecked():
            explanation = _(
                "This gives the due cards new dates, the most useful ones first. Use it if "
                "you study on a phone, which cannot start a session."
            )
        else:
            explanation = _(
                "This moves each card to before or after your days off, whichever is better "
                "for it. No card will fall due on those days."
            )
        self.explanation.setText(explanation)
        for row, choice in self._rows.items():
            row.setVisible(choice.isChecked())
        self.browse_button.setVisible(not is_session)
        self.apply_button.setText(_("Study now") if is_session else _("Move the cards"))
