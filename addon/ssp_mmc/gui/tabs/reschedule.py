"""Moves existing cards to the policy's dates."""

from collections.abc import Callable

from aqt.qt import QCheckBox

from ...operations.collection import CollectionView
from ...operations.reschedule import plan_reschedule
from ...scheduling.plan import Plan
from ...translation import _
from ..widgets import form, heading, hint, on_edit
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class RescheduleTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.scope = Scope()
        self.catch_up = QCheckBox(_("Let cards wait for a day with room"))
        self.catch_up.setChecked(True)
        self.override = QCheckBox(_("Also move dates that I set by hand"))
        layout = form(self)
        for widget in (
            heading(_("Cards")),
            self.scope,
            self.catch_up,
            hint(
                _(
                    "Most urgent first. No day gains over 15% of your usual time, and today gains "
                    "nothing."
                )
            ),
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

    def planner(self) -> Callable[[CollectionView], Plan]:
        search = self.scope.search()
        override = self.override.isChecked()
        catch_up = self.catch_up.isChecked()
        return lambda view: plan_reschedule(
            view, view.find(search), override_manual=override, catch_up=catch_up
        )
