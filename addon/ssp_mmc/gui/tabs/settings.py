"""A preset's settings, with a forecast that follows them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from aqt import mw
from aqt.utils import tooltip

from ...collection.configuring import prepare_settings
from ...collection.presets import Preset
from ...collection.study import Study
from ...errors import UserError
from ...planning.forecast import Forecast, forecast
from ...planning.problem import Problem
from ...planning.settings import Settings
from ...planning.tuning import tune
from ...report.comparison import Step
from ...report.forecast_view import forecast_section
from ...report.page import Section
from ...translation import _
from ..addon import set_shows_state_line, shows_state_line
from ..widgets import button, quietly
from .settings_form import SettingsForm
from .tab import Tab

if TYPE_CHECKING:
    from ..window import Window


class SettingsTab(Tab):
    def __init__(self, owner: "Window") -> None:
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
        owner.run(lambda step: _forecast(owner.study, preset, settings, like, step), self._show)

    def _show(self, result: tuple[Forecast, Section]) -> None:
        self._last, section = result
        self.form.show_measured(self._last.tuning.problem.measured)
        self.owner.page.show_sections([section])

    def _on_edit(self) -> None:
        self._is_edited = True
        self.form.enable_what_applies()
        self.update_page()

    def _restore_defaults(self) -> None:
        self.form.show(Settings(enabled=self.form.enabled.isChecked()))
        self._on_edit()

    def _save(self) -> None:
        chosen = {self.owner.preset.id: self.form.read(self.owner.preset.settings)}

        def saved() -> None:
            self._is_edited = False
            set_shows_state_line(self.form.state_line.isChecked())
            tooltip(
                _("Saved. Existing cards keep their dates until you reschedule."), parent=self.owner
            )

        self.owner.run(
            lambda _step: prepare_settings(mw.col, chosen),
            lambda ready: self.owner.save(ready, saved),
        )


def _forecast(
    study: Study, preset: Preset, settings: Settings, like: Forecast | None, step: Step
) -> tuple[Forecast, Section]:
    measured = study.measure(preset)
    deck = measured.typical_deck
    weights = study.weights(settings.priorities, measured.card_ids)  # also checks the searches
    if not measured.is_thin:
        deck = replace(deck, weight=weights)
    step()
    problem = Problem(measured.learner, settings, preset.baseline)
    tuning = tune(
        problem, deck, measured.times, like.tuning if like else study.stored_tuning(preset)
    )
    step()
    found = forecast(tuning, deck, like)
    return found, forecast_section(found, preset, measured)
