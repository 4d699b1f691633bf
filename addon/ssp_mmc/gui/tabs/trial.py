"""The tab for the test on the user's own cards: its offer, its result, and the choice after it."""

from collections.abc import Callable
from functools import partial

from aqt import mw
from aqt.qt import QApplication, QPushButton
from aqt.utils import tooltip

from ...dates.plan import Plan
from ...operations.change_settings import save_settings
from ...operations.collection import CollectionView
from ...operations.trial_plan import (
    TrialPreview,
    changes_to_end_trial,
    plan_going_back,
    plan_keeping_ours,
    plan_trial,
)
from ...operations.trial_results import TrialResults, awaits_decision, measure_trial
from ...report import wording
from ...report.plan_view import plan_sections
from ...report.trial_view import offer_section, trial_section, trial_summary
from ...translation import _
from .. import tasks
from ..messages import ask
from ..widgets import button
from .host import TabHost
from .tab import Tab


class TrialTab(Tab):
    is_for_preset = False

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.plan: Plan | None = None
        self._results: TrialResults | None = None
        self.copy_button = button(_("Copy a summary"), self._copy)
        self.end_button = button(_("End the test…"), self._ask_to_end)
        self.again_button = button(_("Test again…"), self._preview_start)
        self.stop_button = button("", partial(self._preview_choice, plan_going_back))
        self.keep_button = button(
            _("Keep SSP-MMC…"), partial(self._preview_choice, plan_keeping_ours)
        )
        self.back_button = button(_("Back"), self.update_page)
        self.apply_button = button("", self._apply)
        self.actions_row += [
            self.copy_button,
            self.end_button,
            self.again_button,
            self.stop_button,
            self.keep_button,
            self.back_button,
            self.apply_button,
        ]

    def update_page(self) -> None:
        self._show_only()
        self.owner.run(lambda: measure_trial(self.owner.view), self._show_results)

    def _show_results(self, results: TrialResults | None) -> None:
        self._results = results
        if not results:
            self._preview_start()
            return

        self.owner.page.show_sections([trial_section(results)])
        rival = wording.rival(results.presets)
        self.stop_button.setText(_("Go back to {rival}…").format(rival=rival))
        if results.is_running:
            self._show_only(self.copy_button, self.end_button)
        elif awaits_decision(self.owner.presets):
            self._show_only(self.copy_button, self.stop_button, self.keep_button)
        else:
            self._show_only(self.copy_button, self.again_button)

    def _preview_start(self) -> None:
        def offer(preview: TrialPreview) -> None:
            self.owner.page.show_sections([offer_section(preview)])
            self._offer(preview.plan, _("Start the test"))

        self.owner.run(lambda: plan_trial(self.owner.view), offer)

    def _preview_choice(self, make_plan: Callable[[CollectionView], Plan]) -> None:
        def offer(plan: Plan) -> None:
            self.owner.page.show_sections(plan_sections(plan))
            self._offer(plan, _("Move the cards"))

        self.owner.run(lambda: make_plan(self.owner.view), offer)

    def _offer(self, plan: Plan, label: str) -> None:
        self.plan = plan
        self.apply_button.setText(label)
        self._show_only(self.apply_button, *([self.back_button] if self._results else []))

    def _apply(self) -> None:
        if self.plan:
            self.owner.apply(self.plan, lambda: None)

    def _ask_to_end(self) -> None:
        def on_reply(wants_to_end: bool) -> None:
            if wants_to_end:
                changes = changes_to_end_trial(self.owner.presets)
                tasks.change(mw, partial(save_settings, changes=changes))

        ask(self.owner, _("End the test now? Its result will stay on this page."), on_reply)

    def _copy(self) -> None:
        if self._results and (clipboard := QApplication.clipboard()):
            clipboard.setText(trial_summary(self._results))
            tooltip(_("Copied. The summary holds figures only."), parent=self.owner)

    def _show_only(self, *shown: QPushButton) -> None:
        for action in self.actions_row:
            action.setVisible(action in shown)
