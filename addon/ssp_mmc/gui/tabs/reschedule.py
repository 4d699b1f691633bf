"""The tab that moves existing cards to the due dates that the policy gives them."""

from collections.abc import Callable

from aqt.qt import QCheckBox

from ...dates.plan import Plan
from ...operations.collection import CollectionView
from ...operations.reschedule import plan_reschedule
from ...translation import _
from ..widgets import form, heading, hint, on_edit
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class RescheduleTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.scope = Scope()
        self.wait_for_room = QCheckBox(_("Let cards wait for a day with room"))
        self.wait_for_room.setChecked(True)
        self.override = QCheckBox(_("Also move dates that I set by hand"))
        layout = form(self)
        for widget in (
            heading(_("Cards")),
            self.scope,
            self.wait_for_room,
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
        wait_for_room = self.wait_for_room.isChecked()
        return lambda view: plan_reschedule(
            view, view.find(search), override_manual=override, wait_for_room=wait_for_room
        )
