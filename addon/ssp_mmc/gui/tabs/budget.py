"""The tab for the daily budget of the whole collection."""

from aqt.utils import tooltip

from ...operations.look_ahead import prepare_shared_budget
from ...operations.shared_budget import (
    BudgetPlan,
    changes_to_end_budget,
    changes_to_set_new_limits,
    plan_budget,
    stored_minutes,
)
from ...report.budget_view import budget_section
from ...report.page import Section
from ...settings import MOST_MINUTES, SettingsChange
from ...translation import _
from ..panel import Panel, stack_panels
from ..widgets import button, number, on_edit, signals_blocked
from .host import TabHost
from .tab import Tab


class BudgetTab(Tab):
    is_for_preset = False

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.plan: BudgetPlan | None = None
        self._is_edited = False
        self.minutes = number(0, MOST_MINUTES, unit=_("min"))
        self.minutes.setSpecialValueText(_("None"))
        self.limit_button = button("", self._set_new_limits)
        self.save_button = button(_("Save"), self._save_budget)
        self.actions_row += [self.limit_button, self.save_button]
        panel = Panel(_("One budget for all presets"))
        panel.add(
            self.minutes,
            _("Time a day"),
            _(
                "Your intervals are set so that all of your cards take this long each day. A "
                "preset with a budget of its own keeps it, and that counts towards the total."
            ),
        )
        stack_panels(self, panel)

        self.reload()
        on_edit(self, self._on_edit)

    def reload(self) -> None:
        if not self._is_edited:
            with signals_blocked(self.minutes):
                self.minutes.setValue(stored_minutes(self.owner.presets) or 0)

    def update_page(self) -> None:
        owner = self.owner
        minutes = self.minutes.value()
        self.plan = None
        self.limit_button.hide()
        self.save_button.setEnabled(self._is_edited and not minutes)
        if minutes:
            owner.run(lambda: plan_budget(owner.view, minutes), self._offer)
        else:
            owner.stop()
            invitation = _(
                "Enter how long you want to study each day. You will see how much you would "
                "remember, and how many new cards fit."
            )
            owner.page.show_sections([Section(_("You have no daily time budget"), [invitation])])
            owner.prepare(prepare_shared_budget(owner.view))

    def _on_edit(self) -> None:
        self._is_edited = True
        self.update_page()

    def _offer(self, plan: BudgetPlan) -> None:
        self.plan = plan
        self.owner.page.show_sections([budget_section(plan)])
        self.save_button.setEnabled(self._is_edited)
        if (count := plan.new_cards_that_fit) is not None:
            label = _("Save, and set Anki's limit to {count} new cards a day")
            self.limit_button.setText(label.format(count=count))
            self.limit_button.show()
        self.owner.prepare(prepare_shared_budget(self.owner.view))

    def _save_budget(self) -> None:
        self._save(self.plan.changes if self.plan else changes_to_end_budget(self.owner.presets))

    def _set_new_limits(self) -> None:
        if plan := self.plan:
            self.owner.run(lambda: changes_to_set_new_limits(self.owner.view, plan), self._save)

    def _save(self, changes: dict[int, SettingsChange]) -> None:
        def saved() -> None:
            self._is_edited = False
            message = _("Saved. Existing cards keep their dates until you reschedule.")
            tooltip(message, parent=self.owner)

        self.owner.save(changes, self.owner.view.store, saved)
