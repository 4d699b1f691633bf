"""The first-run dialog's controls for one preset: on or off, fewer steps, and what Hard means."""

from collections.abc import Callable
from dataclasses import replace

from aqt.qt import QVBoxLayout, qconnect

from ..calibration.calibrate import Policies
from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..errors import UserError
from ..operations.first_run import Ticks, recommended_ticks
from ..report.forecast_view import headline, steps_offer
from ..report.log_view import log_findings, meanings_of_hard
from ..translation import _
from .widgets import TickLine, choice, text


class PresetChoice:
    def __init__(
        self,
        preset: Preset,
        layout: QVBoxLayout,
        changed: Callable[[], None],
        simulate_again: Callable[[], None],
    ) -> None:
        self.preset = preset
        self.policies: Policies | None = None
        self.is_on = TickLine(preset.name)
        self.fewer_steps = TickLine("")
        self.fewer_steps.setContentsMargins(24, 0, 0, 0)
        self.fewer_steps.hide()
        self.is_on.box.setChecked(True)
        qconnect(self.is_on.box.toggled, self.fewer_steps.setEnabled)
        qconnect(self.fewer_steps.box.toggled, lambda _is_ticked: self._show_headline())
        for line in (self.is_on, self.fewer_steps):
            qconnect(line.box.toggled, lambda _is_ticked: changed())
            layout.addWidget(line)

        self._simulate_again = simulate_again
        self.findings = text("")
        self.findings.setContentsMargins(24, 0, 0, 0)
        self.hard_means = choice(
            {_("Which button do you press when you forget?"): None} | meanings_of_hard()
        )
        qconnect(self.hard_means.currentIndexChanged, lambda _place: self._on_meaning())
        for widget in (self.findings, self.hard_means):
            layout.addWidget(widget)
            widget.hide()

    def show(self, found: Policies | UserError) -> None:
        if isinstance(found, UserError):
            self.is_on.set_text(str(found))
            self.is_on.box.setChecked(False)
            return
        self.policies = found
        self.findings.setText(" ".join(log_findings(found.with_present_steps)))
        self.findings.setVisible(bool(self.findings.text()))
        if found.with_present_steps.problem.waits_for_meaning_of_hard:
            self.hard_means.show()

        recommended = recommended_ticks(self.preset, found)
        self.is_on.recommend(recommended.is_on)
        self.fewer_steps.set_text(steps_offer(found, self.preset) or "")
        self.fewer_steps.setVisible(bool(recommended.fewer_steps))
        self.fewer_steps.recommend(bool(recommended.fewer_steps))
        self._show_headline()

    def ticks(self) -> Ticks:
        fewer_steps = None if self.fewer_steps.isHidden() else self.fewer_steps.box.isChecked()
        return Ticks(self.preset, self.is_on.box.isChecked(), fewer_steps)

    def forecast(self) -> Forecast | None:
        if not self.policies:
            return None
        ticks = self.ticks()
        forecast = self.policies.for_steps(fewer=bool(ticks.fewer_steps)).forecast
        return forecast if ticks.is_on else forecast.declined()

    def _on_meaning(self) -> None:
        settings = replace(self.preset.settings, hard_means=self.hard_means.currentData())
        self.preset = replace(self.preset, settings=settings)
        self._simulate_again()

    def _show_headline(self) -> None:
        if self.policies:
            policy = self.policies.for_steps(fewer=bool(self.ticks().fewer_steps))
            self.is_on.set_text(f"{self.preset.name}: {headline(policy)}")
