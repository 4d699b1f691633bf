"""Moves existing cards to the policy's dates."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from aqt.qt import QCheckBox

from ...collection.rescheduling import plan_reschedule
from ...collection.study import Study
from ...planning.plan import Plan
from ...translation import _
from ..widgets import form, heading, hint, on_edit
from .scope import Scope
from .tab import PlanTab

if TYPE_CHECKING:
    from ..window import Window


class RescheduleTab(PlanTab):
    def __init__(self, owner: "Window") -> None:
        super().__init__(owner)
        self.scope = Scope()
        self.catch_up = QCheckBox(_("Spread overdue cards over the coming days"))
        self.catch_up.setChecked(True)
        self.override = QCheckBox(_("Also move dates that I set by hand"))
        layout = form(self)
        for widget in (
            heading(_("Cards")),
            self.scope,
            self.catch_up,
            hint(_("Most urgent first, so that today's count does not rise.")),
            self.override,
            hint(
                _(
                    "Applying is one undo step, and can also be rolled back later. Your review "
                    "history is never changed."
                )
            ),
        ):
            layout.addRow(widget)
        self.reload()
        on_edit(self, self.update_page)

    def reload(self) -> None:
        self.scope.offer(self.owner.deck_id, self.owner.selection)

    def planner(self) -> Callable[[Study], Plan]:
        search = self.scope.search()
        override = self.override.isChecked()
        catch_up = self.catch_up.isChecked()
        return lambda study: plan_reschedule(
            study, study.find(search), override_manual=override, catch_up=catch_up
        )
