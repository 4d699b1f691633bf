"""The tabs that only show a report, which the user can export."""

from dataclasses import replace
from pathlib import Path

from aqt.qt import QCheckBox
from aqt.utils import getSaveFile, tooltip

from ...cards.preset import Preset
from ...operations.collection import CollectionView
from ...operations.costly_cards import CostlyCards, find_costly_cards
from ...operations.estimates import COSTLY_CARDS
from ...operations.inspect_memory import inspect_memory
from ...operations.offers import COSTLY_CARDS_OFFER
from ...operations.solve import measure_for_policy, policies_of, policy_of
from ...progress import part_of_work
from ...report.comparison_view import comparison_sections
from ...report.costly_view import costly_section
from ...report.memory_view import memory_sections
from ...report.page import Section, as_document
from ...report.policy_view import policy_section
from ...research.comparison import compare
from ...simulation.world import FIVE_YEARS
from ...translation import _
from ..browsing import browse
from ..loading import current
from ..widgets import button
from .host import TabHost
from .line_switch import LineSwitch
from .tab import Tab


class ReportTab(Tab):
    chart_height = 300
    renews_a_deck_line = False

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self._sections: list[Section] = []
        self.export_button = button(_("Export…"), self._export)
        self.actions_row.append(self.export_button)

    def sections(self, view: CollectionView, preset: Preset) -> list[Section]:
        raise NotImplementedError

    def sections_to_export(self) -> list[Section]:
        return self._sections

    def reload(self) -> None:
        self._sections = []

    def update_page(self) -> None:
        owner = self.owner
        preset = owner.preset
        known = self._sections
        self.export_button.setEnabled(False)
        owner.run(lambda: known or self.sections(owner.view, preset), self._show)

    def _show(self, sections: list[Section]) -> None:
        self._sections = sections
        self.owner.page.show_sections(sections, self.chart_height)
        self.export_button.setEnabled(True)
        if self.renews_a_deck_line and current.session:
            current.session.deck_screen.mark_stale()

    def _export(self) -> None:
        owner = self.owner
        if path := getSaveFile(owner, _("Export"), "sspMmcReport", "HTML", ".html", "ssp-mmc.html"):
            document = as_document("SSP-MMC", self.sections_to_export())
            owner.run(
                lambda: Path(path).write_text(document, "utf-8"),
                lambda _size: tooltip(_("Saved."), parent=owner),
            )


class PolicyTab(ReportTab):
    chart_height = 400

    def sections(self, view: CollectionView, preset: Preset) -> list[Section]:
        policy = policy_of(view, preset)
        return [policy_section(policy, measure_for_policy(view, preset, policy).cards)]


class CompareTab(ReportTab):
    def sections(self, view: CollectionView, preset: Preset) -> list[Section]:
        with part_of_work(0, 0.4):
            policies = policies_of(view, preset)
        policy = policies.with_present_steps
        world = replace(
            policy.problem.world(measure_for_policy(view, preset, policy).own_cards),
            days=FIVE_YEARS,
        )
        with part_of_work(0.4, 1):
            return comparison_sections(compare(policies, world, fewer_steps=preset.has_fewer_steps))


class MemoryTab(ReportTab):
    def sections(self, view: CollectionView, preset: Preset) -> list[Section]:
        self._findings = inspect_memory(view, preset)
        return memory_sections(self._findings, for_export=False)

    def sections_to_export(self) -> list[Section]:
        return memory_sections(self._findings)


class CostlyTab(ReportTab):
    renews_a_deck_line = True
    is_for_preset = False

    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self._found = CostlyCards([], {})
        self.with_card_text = QCheckBox(_("Export the text of cards too"))
        self.browse_button = button(_("Open in the browser"), lambda: browse(self._found.ids))
        self.shows_line = LineSwitch(owner, COSTLY_CARDS_OFFER)
        self.actions_row[:0] = [self.shows_line, self.with_card_text]
        self.actions_row.append(self.browse_button)

    def sections(self, view: CollectionView, _preset: Preset) -> list[Section]:
        self._found = find_costly_cards(view)
        COSTLY_CARDS.save(view, self._found.cards)
        return [costly_section(self._found, with_card_text=True)]

    def sections_to_export(self) -> list[Section]:
        return [costly_section(self._found, with_card_text=self.with_card_text.isChecked())]

    def update_page(self) -> None:
        self.browse_button.setEnabled(False)
        self.shows_line.show_setting()
        super().update_page()

    def _show(self, sections: list[Section]) -> None:
        super()._show(sections)
        self.browse_button.setEnabled(bool(self._found.cards))
