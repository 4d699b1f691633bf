"""A preset's settings, with a forecast that follows them."""

from dataclasses import replace

from aqt.utils import tooltip

from ...calibration.calibrated_policy import calibrate
from ...calibration.comparison import Step
from ...calibration.forecast import Forecast, forecast
from ...calibration.problem import Problem
from ...calibration.settings import Settings, SettingsChange
from ...errors import UserError
from ...operations.collection import CollectionView
from ...operations.solve import measure_preset, stored_policy
from ...report.forecast_view import forecast_section
from ...report.page import Section
from ...scheduling.preset import Preset
from ...translation import _
from ..addon import set_shows_state_line, shows_state_line
from ..widgets import button, quietly
from .host import TabHost
from .settings_form import SettingsForm
from .tab import Tab


class SettingsTab(Tab):
    def __init__(self, owner: TabHost) -> None:
        super().__init__(owner)
        self.form = SettingsForm(self, self._on_edit)
        self.save_button = button(_("Save"), self._save)
        self.defaults_button = button(_("Restore defaults"), self._restore_defaults)
        self.actions_row += [self.defaults_button, self.save_button]
        self.discard()

    @property
    def has_unsaved(self) -> bool:
        return self._is_edited

    def reload(self) -> None:
        self._last: Forecast | None = None
        if not self._is_edited:
            self.discard()

    def discard(self) -> None:
        self._is_edited = False
        self._last = None
        self.form.show(self.owner.preset.settings)
        with quietly(self.form.state_line):
            self.form.state_line.setChecked(shows_state_line())

    def update_page(self) -> None:
        owner = self.owner
        preset = self.owner.preset
        try:
            settings = self.form.read(preset.settings)
        except UserError as error:
            owner.stop()
            owner.show_error(error)
            self.save_button.setEnabled(False)
            return
        self.save_button.setEnabled(self._is_edited or bool(preset.fault))
        like = self._last
        owner.run(lambda step: _forecast(owner.view, preset, settings, like, step), self._show)

    def _show(self, result: tuple[Forecast, Section]) -> None:
        self._last, section = result
        self.form.show_measured(self._last.policy.problem.measured)
        self.owner.page.show_sections([section])

    def _on_edit(self) -> None:
        self._is_edited = True
        self.form.enable_what_applies()
        self.update_page()

    def _restore_defaults(self) -> None:
        self.form.show(Settings(enabled=self.form.enabled.isChecked()))
        self._on_edit()

    def _save(self) -> None:
        preset = self.owner.preset
        change = SettingsChange(before=preset.settings, after=self.form.read(preset.settings))

        def saved() -> None:
            self._is_edited = False
            set_shows_state_line(self.form.state_line.isChecked())
            tooltip(
                _("Saved. Existing cards keep their dates until you reschedule."), parent=self.owner
            )

        self.owner.save({preset.id: change}, saved)


def _forecast(
    view: CollectionView, preset: Preset, settings: Settings, like: Forecast | None, step: Step
) -> tuple[Forecast, Section]:
    measured = measure_preset(view, replace(preset, settings=settings))
    cards = measured.typical_cards
    step()
    problem = Problem(measured.learner, settings, preset.baseline)
    earlier = like.policy if like else stored_policy(view, preset)
    policy = calibrate(problem, cards, measured.times, earlier)
    step()
    found = forecast(policy, cards, like)
    return found, forecast_section(found, preset, measured)
