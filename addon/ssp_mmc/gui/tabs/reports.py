"""Tabs that only show something."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...collection.presets import Preset
from ...collection.study import Study
from ...report.comparison import Step, compare
from ...report.comparison_view import comparison_section
from ...report.memory_view import memory_sections
from ...report.page import Section
from ...report.policy_view import policy_section
from ...translation import _
from ..widgets import button
from .tab import Tab

if TYPE_CHECKING:
    from ..window import Window


class ReportTab(Tab):
    chart_height = 300

    def __init__(self, owner: "Window") -> None:
        super().__init__(owner)
        self._sections: list[Section] = []
        self.export_button = button(_("Export…"), owner.export_page)
        self.actions_row.append(self.export_button)

    def sections(self, study: Study, preset: Preset, step: Step) -> list[Section]:
        raise NotImplementedError

    def reload(self) -> None:
        self._sections = []

    def update_page(self) -> None:
        owner = self.owner
        preset = self.owner.preset
        known = self._sections
        self.export_button.setEnabled(False)
        owner.run(lambda step: known or self.sections(owner.study, preset, step), self._show)

    def _show(self, sections: list[Section]) -> None:
        self._sections = sections
        self.owner.page.show_sections(sections, self.chart_height)
        self.export_button.setEnabled(True)


class PolicyTab(ReportTab):
    chart_height = 400

    def sections(self, study: Study, preset: Preset, step: Step) -> list[Section]:
        return [policy_section(study.tuning(preset), study.measure(preset).deck)]


class CompareTab(ReportTab):
    def sections(self, study: Study, preset: Preset, step: Step) -> list[Section]:
        tuning = study.tuning(preset)
        deck = study.measure(preset).typical_deck
        world = replace(tuning.problem.world(deck), deck=deck)
        return [comparison_section(compare(tuning, world, step))]


class MemoryTab(ReportTab):
    def sections(self, study: Study, preset: Preset, step: Step) -> list[Section]:
        return memory_sections(study, preset)
