"""The tab for a preset's settings, with a forecast that is updated after every edit."""

from dataclasses import replace

from aqt.utils import tooltip

from ...calibration.calibrate import Policies
from ...errors import UserError
from ...operations.look_ahead import estimate_before_vote, prepare_budget, prepare_slider
from ...operations.solve import policies_of
from ...report.forecast_view import as_first_estimate, forecast_section, steps_offer
from ...settings import Settings, SettingsChange
from ...translation import _
from ..addon import set_shows_state_line, shows_state_line
from ..widgets import button, signals_blocked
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
        if not self._is_edited:
            self.discard()

    def discard(self) -> None:
        self._last_solved: Policies | None = None
        self._is_edited = False
        self.form.show(self.owner.preset.settings, is_on=self.owner.preset.is_on)
        with signals_blocked(self.form.state_line):
            self.form.state_line.setChecked(shows_state_line())

    def update_page(self) -> None:
        owner = self.owner
        preset = self.owner.preset
        try:
            settings = self.form.read(preset, self.owner.presets)
        except UserError as error:
            owner.stop()
            owner.show_error(error)
            self.save_button.setEnabled(False)
            return
        # Switching on waits for the forecast, which decides whether "Use fewer steps" is ticked.
        is_switching_on = settings.enabled and not preset.settings.enabled
        self.save_button.setEnabled(not is_switching_on and (self._is_edited or bool(preset.fault)))
        is_edited = self._is_edited
        # The trial ignores the "Use fewer steps" box and keeps the saved steps. Solving gives a
        # forecast for both sets of steps, and `_show` picks the one that the box asks for.
        trial = replace(
            preset,
            settings=replace(settings, former_steps=preset.settings.former_steps),
            fault=None,
        )

        def solve() -> Policies:
            policies = policies_of(owner.view, trial)
            if not is_edited:
                owner.view.store.save()
            return policies

        def finish(policies: Policies) -> None:
            self._last_solved = policies
            self._show(policies)
            prepare = prepare_budget if trial.settings.has_budget else prepare_slider
            owner.prepare(prepare(owner.view, trial))

        def show_estimate(policies: Policies | None) -> None:
            if policies:
                self._show_forecast(policies, is_estimate=True)
            owner.run(solve, finish)

        if is_edited and (earlier := self._last_solved):
            fewer = self.form.fewer_steps.box.isChecked()
            owner.run(
                lambda: estimate_before_vote(owner.view, trial, earlier, fewer_steps=fewer),
                show_estimate,
            )
        else:
            owner.run(solve, finish)

    def _show(self, policies: Policies) -> None:
        preset = self.owner.preset
        self.form.show_measured(policies.with_present_steps, steps_offer(policies, preset))
        if not preset.settings.enabled:
            with signals_blocked(self.form.fewer_steps.box):
                self.form.fewer_steps.recommend(policies.favours_fewer_steps)
        self.save_button.setEnabled(self._is_edited or bool(preset.fault))
        self._show_forecast(policies, is_estimate=False)

    def _show_forecast(self, policies: Policies, *, is_estimate: bool) -> None:
        fewer = self.form.fewer_steps.box.isChecked()
        section = forecast_section(policies, self.owner.preset, fewer_steps=fewer)
        self.owner.page.show_sections([as_first_estimate(section) if is_estimate else section])

    def _on_edit(self) -> None:
        self._is_edited = True
        self.form.enable_what_applies()
        self.update_page()

    def _restore_defaults(self) -> None:
        present = self.owner.preset.settings
        # The steps, the budget and the meaning of Hard have no default that suits everyone.
        defaults = Settings(
            former_steps=present.former_steps,
            shared_budget=present.shared_budget,
            hard_means=present.hard_means,
        )
        self.form.show(defaults, is_on=self.form.enabled.isChecked())
        self._on_edit()

    def _save(self) -> None:
        preset = self.owner.preset
        change = SettingsChange(
            before=preset.settings, after=self.form.read(preset, self.owner.presets)
        )

        def saved() -> None:
            self._is_edited = False
            set_shows_state_line(self.form.state_line.isChecked())
            tooltip(
                _("Saved. Existing cards keep their dates until you reschedule."), parent=self.owner
            )

        self.owner.save({preset.id: change}, self.owner.view.store, saved)
