"""The first-run dialog's tick boxes: one to switch a preset on, and one to use fewer steps."""

from collections.abc import Callable

from aqt.qt import QVBoxLayout, qconnect

from ..calibration.calibrate import Policies
from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..errors import UserError
from ..report.forecast_view import headline, steps_offer
from .widgets import TickLine


class PresetChoice:
    def __init__(self, preset: Preset, layout: QVBoxLayout, changed: Callable[[], None]) -> None:
        self.preset = preset
        self.policies: Policies | None = None
        self.is_on = TickLine(preset.name)
        self.fewer_steps = TickLine("")
        self.fewer_steps.setContentsMargins(24, 0, 0, 0)
        self.fewer_steps.hide()
        self.is_on.box.setChecked(True)
        self._was_clicked = False
        qconnect(self.is_on.box.clicked, self._on_click)
        qconnect(self.is_on.box.toggled, self.fewer_steps.setEnabled)
        for line in (self.is_on, self.fewer_steps):
            qconnect(line.box.toggled, lambda _is_ticked: changed())
            layout.addWidget(line)

    def show(self, found: Policies | UserError) -> None:
        if isinstance(found, UserError):
            self.is_on.set_text(str(found))
            self.is_on.box.setChecked(False)
            return
        self.policies = found
        policy = found.with_present_steps
        self.is_on.set_text(f"{self.preset.name}: {headline(policy)}")
        if found.recommended is not policy:
            self.fewer_steps.set_text(steps_offer(found, self.preset) or "")
            self.fewer_steps.show()
        if not (self._was_clicked or found.recommended.forecast.saves):
            self.is_on.box.setChecked(False)

    def forecast(self) -> Forecast | None:
        if not self.policies:
            return None
        forecast = self.policies.for_steps(fewer=self.fewer_steps.box.isChecked()).forecast
        return forecast if self.is_on.box.isChecked() else forecast.declined()

    def _on_click(self, _is_ticked: bool) -> None:
        self._was_clicked = True
