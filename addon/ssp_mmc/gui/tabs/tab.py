"""The base classes of the main window's tabs."""

from collections.abc import Callable

from aqt.qt import QScrollArea, QWidget

from ...dates.plan import Plan
from ...operations.collection import CollectionView
from ...report.plan_view import plan_sections
from ...translation import _
from ..browsing import browse
from ..widgets import button
from .host import TabHost


class Tab(QWidget):
    """A panel of controls. If it has no layout, the report page takes the window's whole width."""

    is_for_preset = True
    scroller: QScrollArea

    def __init__(self, owner: TabHost) -> None:
        super().__init__()
        self.owner = owner
        self.actions_row: list[QWidget] = []

    @property
    def has_unsaved(self) -> bool:
        return False

    def update_page(self) -> None:
        raise NotImplementedError

    def reload(self) -> None:
        """Updates the controls after the collection has changed."""

    def discard(self) -> None:
        """Drops any unsaved edits, because the user has chosen another preset."""
        self.reload()


class PlanTab(Tab):
    """Previews a plan whenever its controls change, and applies exactly that plan."""

    is_for_preset = False

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.plan: Plan | None = None
        self.apply_button = button(_("Apply"), self.apply)
        self.browse_button = button(_("Browse the biggest moves"), self._browse)
        self.actions_row += [self.browse_button, self.apply_button]

    def planner(self) -> Callable[[CollectionView], Plan]:
        """Reads the controls, and returns a function that makes the plan in the background."""
        raise NotImplementedError

    def withdraw_plan(self) -> None:
        self.plan = None
        self.apply_button.setEnabled(False)
        self.browse_button.setEnabled(False)

    def update_page(self) -> None:
        self.withdraw_plan()
        make = self.planner()
        self.owner.run(lambda: make(self.owner.view), self._offer)

    def _offer(self, plan: Plan) -> None:
        self.plan = plan
        self.owner.page.show_sections(plan_sections(plan), 200 if plan.exams else None)
        self.apply_button.setEnabled(not plan.is_empty)
        self.browse_button.setEnabled(len(plan.moves) > 0)

    def _browse(self) -> None:
        if self.plan:
            browse(self.plan.moves.biggest().card_id.tolist())

    def apply(self) -> None:
        if self.plan:
            self.owner.apply(self.plan, lambda: None)
