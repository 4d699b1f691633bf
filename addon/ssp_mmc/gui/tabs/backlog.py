"""The tab with the backlog tools: postpone, advance, flatten and take a break."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from aqt import mw

from ...anki_io.tables import read_clock
from ...dates import backlog
from ...dates.plan import Plan
from ...operations.collection import CollectionView
from ...operations.reschedule import plan_backlog, plan_break
from ...translation import _
from ..widgets import choice, day_picker, form, heading, hint, number, on_edit
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class BacklogTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        today = read_clock(mw.col).date
        self.scope = Scope()
        self.tool = choice(
            {
                _("Postpone"): "postpone",
                _("Advance"): "advance",
                _("Flatten"): "flatten",
                _("Take a break"): "break",
            }
        )
        self.tool.setAccessibleName(_("Tool"))
        self.explanation = hint("")
        self.count = number(1, backlog.MOST_CARDS, 50)
        self.days = number(1, backlog.LONGEST_DELAY, 7, _("days"))
        self.limit = number(1, backlog.MOST_CARDS, 100)
        self.first, self.last = (day_picker(today + timedelta(days)) for days in (7, 13))
        self.rows = form(self)
        for widget in (
            heading(_("Cards")),
            self.scope,
            heading(_("Tool")),
            self.tool,
            self.explanation,
        ):
            self.rows.addRow(widget)
        self.rows.addRow(_("Number of cards"), self.count)
        self.rows.addRow(_("Spread over"), self.days)
        self.rows.addRow(_("Reviews a day"), self.limit)
        self.rows.addRow(_("First day off"), self.first)
        self.rows.addRow(_("Last day off"), self.last)
        self.reload()
        on_edit(self, self.update_page)

    def reload(self) -> None:
        self.scope.offer(self.owner.deck_id, self.owner.selection)

    def planner(self) -> Callable[[CollectionView], Plan]:
        count = int(self.count.value())
        tool, inputs, explanation = {
            "postpone": (
                partial(backlog.postpone, count=count, days=int(self.days.value())),
                (self.count, self.days),
                _("Puts off those of today's cards that lose least by waiting."),
            ),
            "advance": (
                partial(backlog.advance, count=count),
                (self.count,),
                _("Brings to today those future cards that lose least by coming early."),
            ),
            "flatten": (
                partial(backlog.flatten, limit=int(self.limit.value())),
                (self.limit,),
                _(
                    "Keeps every day within a limit. The cards that lose least wait for a day "
                    "with room."
                ),
            ),
            "break": (
                None,
                (self.first, self.last),
                _(
                    "Moves each card to before or after the break, whichever loses less. Later "
                    "answers keep out of it too."
                ),
            ),
        }[self.tool.currentData()]
        self.explanation.setText(explanation)
        for widget in (self.count, self.days, self.limit, self.first, self.last):
            self.rows.setRowVisible(widget, widget in inputs)
        search = self.scope.search()
        title = self.tool.currentText()
        if tool is None:
            first, last = (picker.date().toPyDate() for picker in (self.first, self.last))
            return partial(plan_break, search=search, first=first, last=last)
        return lambda view: plan_backlog(view, view.find(search), title=title, tool=tool)
