"""The tab that shows what the add-on has caused, and the user's study before and since."""

from aqt.utils import tooltip

from ...cards.preset import Preset
from ...operations.collection import CollectionView
from ...operations.estimates import EFFECT
from ...operations.offers import RESULTS_LINE
from ...operations.results import summarize_results
from ...operations.self_check import changes_to_restore_steps
from ...report.page import Section
from ...report.results_view import results_sections
from ...translation import _
from ..widgets import button
from .host import TabHost
from .line_switch import LineSwitch
from .reports import ReportTab


class ResultsTab(ReportTab):
    is_for_preset = False
    chart_height = 220
    renews_a_deck_line = True

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.steps_button = button(_("Put my learning steps back"), self._put_steps_back)
        self.shows_line = LineSwitch(owner, RESULTS_LINE)
        self.actions_row[:0] = [self.shows_line, self.steps_button]

    def sections(self, view: CollectionView, _preset: Preset) -> list[Section]:
        if not view.presets.enabled:
            text = _(
                "Switch SSP-MMC on under “Settings”. This page will then show what it does for you."
            )
            return [Section(_("No results yet"), [text])]
        summary = summarize_results(view)
        EFFECT.save(view, summary.effect)
        return results_sections(summary)

    def update_page(self) -> None:
        self.steps_button.setVisible(bool(changes_to_restore_steps(self.owner.presets)))
        self.shows_line.show_setting()
        super().update_page()

    def _put_steps_back(self) -> None:
        owner = self.owner
        changes = changes_to_restore_steps(owner.presets)
        owner.save(changes, owner.view.store, lambda: tooltip(_("Saved."), parent=owner))
