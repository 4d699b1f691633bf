"""The tab that moves existing cards to the due dates that the policy gives them."""

from collections.abc import Callable

from ...dates.plan import Plan
from ...operations.collection import CollectionView
from ...operations.reschedule import plan_reschedule
from ...translation import _
from ..panel import Panel, stack_panels
from ..widgets import on_edit
from .host import TabHost
from .scope import Scope
from .tab import PlanTab


class RescheduleTab(PlanTab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.scope = Scope()
        panel = Panel(_("Give cards their best dates"))
        panel.add(
            self.scope,
            _("Cards"),
            _(
                "Your review history is never changed. "
                "You can take the new dates back under “Undo or stop”."
            ),
        )
        self.wait_for_room = panel.add_tick(
            _("Move cards only to days with room"),
            _(
                "Each day gains at most 15% of your usual time, or one card, and today gains "
                "nothing. The other cards follow by themselves as your days free up. Untick this "
                "to move all cards at once."
            ),
        )
        self.wait_for_room.setChecked(True)
        self.override = panel.add_tick(
            _("Also move dates that I set by hand"),
            _("These are the dates that you gave with “Set Due Date”."),
        )
        stack_panels(self, panel)
        self.apply_button.setText(_("Move the cards"))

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
