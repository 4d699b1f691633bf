"""The tab that shows how the user's studying has changed since they switched the add-on on."""

from aqt.utils import tooltip

from ...cards.preset import Preset
from ...operations.collection import CollectionView
from ...operations.results import changes_to_restore_steps, summarize_results
from ...report.page import Section
from ...report.results_view import results_sections
from ...translation import _
from ..widgets import button
from .host import TabHost
from .reports import ReportTab


class ResultsTab(ReportTab):
    is_for_preset = False
    chart_height = 220

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.steps_button = button(_("Put my learning steps back"), self._put_steps_back)
        self.actions_row.insert(0, self.steps_button)

    def sections(self, view: CollectionView, _preset: Preset) -> list[Section]:
        if not view.presets.enabled:
            text = _("Once SSP-MMC is on, this page measures what it has done for you.")
            return [Section(_("No results yet"), [text])]
        return results_sections(summarize_results(view))

    def update_page(self) -> None:
        self.steps_button.setVisible(bool(changes_to_restore_steps(self.owner.presets)))
        super().update_page()

    def _put_steps_back(self) -> None:
        owner = self.owner
        changes = changes_to_restore_steps(owner.presets)
        owner.save(changes, owner.view.store, lambda: tooltip(_("Saved."), parent=owner))
