"""The first-run dialog, which forecasts each preset's saving and switches the add-on on.

The collection is not changed until the user clicks "Switch on".
"""

from dataclasses import replace
from functools import partial

from aqt import mw
from aqt.qt import QCheckBox, Qt, QVBoxLayout, QWidget, qconnect
from aqt.utils import tooltip

from ..calibration.calibrate import Policies
from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..dates.plan import Plan
from ..errors import UserError
from ..operations.collection import CollectionView
from ..operations.configure import plan_switching_on
from ..operations.first_run import changes_to_switch_on
from ..operations.inspect_memory import sampled_habits
from ..operations.offers import presets_to_offer
from ..operations.solve import policies_of
from ..report.forecast_view import habits_section, total_section
from ..report.page import Section
from ..report.plan_view import plan_sections
from ..settings import SettingsChange
from ..translation import _
from .dialog import Dialog
from .preset_choices import PresetChoice
from .session import Session
from .widgets import button, scrolling, text
from .window import Window

_TALLEST_LIST = 190


class FirstRun(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session, (760, 680))
        self.plan: Plan | None = None
        self.choices: list[PresetChoice] = []
        self._view = CollectionView(mw.col)
        self.introduction = text(
            _(
                "SSP-MMC chooses each card's interval to save you time. Tick the presets that "
                "should use it. Nothing changes until you switch it on."
            )
        )
        self._list = scrolling(QWidget())
        self._list.setMaximumHeight(_TALLEST_LIST)
        self._rows = QVBoxLayout(self._list.widget())
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.also_reschedule = QCheckBox(_("Also give my existing cards new dates"))
        self.also_reschedule.setChecked(True)
        qconnect(self.also_reschedule.toggled, lambda _is_ticked: self._show_total())
        self.keeps_up = QCheckBox(_("Assume that I finish all due cards each day"))
        self.keeps_up.hide()
        qconnect(self.keeps_up.toggled, lambda _is_ticked: self._simulate_all())
        self._is_simulating = True
        self._has_previewed = False
        self.not_now = button(_("Not now"), self.close)
        self.go = button("", self._on_main_button)
        self.go.setDefault(True)
        for widget in (button(_("Settings…"), self._open_settings), self.not_now, self.go):
            self.footer.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.addWidget(self.introduction)
        layout.addWidget(self._list)
        layout.addLayout(self.page_area, 1)
        layout.addWidget(self.keeps_up)
        layout.addWidget(self.also_reschedule)
        layout.addLayout(self.footer)
        self._show_total()
        self.run(self._read_presets, self._list_presets)

    def on_collection_changed(self) -> None:
        if self._has_previewed:
            self._preview()

    def stop(self) -> None:
        super().stop()
        self.go.setEnabled(not self._is_simulating)

    def show_error(self, error: Exception) -> None:
        super().show_error(error)
        self.go.setEnabled(not self._is_simulating)

    def _read_presets(self) -> tuple[list[Preset], Section]:
        # If some presets are on already, the dialog was opened to offer those that are new.
        presets = presets_to_offer(self._view) or self._view.presets_with_cards()
        presets = presets or self._view.presets[:1]
        habits = sampled_habits(self._view, presets[0])
        studied = self._view.amount_studied(presets[0]).cards
        return presets, habits_section(presets[0], habits, studied=studied)

    def _list_presets(self, found: tuple[list[Preset], Section]) -> None:
        presets, section = found
        self.page.show_sections([section])
        self.choices = [
            PresetChoice(preset, self._rows, self._show_total, self._simulate_all)
            for preset in presets
        ]
        self._simulate_all()

    def _simulate_all(self) -> None:
        self._simulate(self.choices)

    def _simulate(self, waiting: list[PresetChoice]) -> None:
        """Simulates the presets one at a time, busiest first.

        The user can then read the first forecast while the others are still being computed.
        """
        choice = waiting[0]
        settings = replace(choice.preset.settings, keeps_up=self.keeps_up.isChecked())
        self._is_simulating = True
        self.go.setEnabled(False)

        def solve() -> Policies | UserError:
            try:
                return policies_of(self._view, replace(choice.preset, settings=settings))
            except UserError as error:
                return error
            finally:
                self._view.store.save()

        def show(found: Policies | UserError) -> None:
            self._is_simulating = len(waiting) > 1
            choice.show(found)
            self._show_total()
            if self._is_simulating:
                self._simulate(waiting[1:])

        self.run(solve, show)

    def _show_total(self) -> None:
        forecasts = [forecast for choice in self.choices if (forecast := choice.forecast())]
        if forecasts:
            self.page.show_sections([total_section(Forecast.together(forecasts))], 180)
        if any(forecast.is_behind for forecast in forecasts):
            self.keeps_up.show()
        self.go.setText(
            _("Next: see the new dates") if self.also_reschedule.isChecked() else _("Switch on")
        )
        self.go.setEnabled(not self._is_simulating and bool(self._changes()))
        self._list.setFixedHeight(
            min(self._rows.totalHeightForWidth(self._list.width()) + 4, _TALLEST_LIST)
        )

    def _changes(self) -> dict[int, SettingsChange]:
        ticks = [choice.ticks() for choice in self.choices]
        return changes_to_switch_on(self._view.presets, ticks, keeps_up=self.keeps_up.isChecked())

    def _on_main_button(self) -> None:
        if self.plan:
            self.apply(self.plan, self._finish)
        elif self.also_reschedule.isChecked():
            self._preview()
        else:
            self.save(self._changes(), self._view.store, self._finish)

    def _preview(self) -> None:
        self.plan = None
        self._has_previewed = True
        self.go.setEnabled(False)
        self.run(partial(plan_switching_on, mw.col, self._changes(), self._view.store), self._offer)

    def _offer(self, plan: Plan) -> None:
        self.plan = plan
        self.introduction.setText(
            _("A backup is made first, and you can undo this later under Tools > SSP-MMC.")
        )
        self._list.hide()
        self.keeps_up.hide()
        self.also_reschedule.hide()
        self.page.show_sections(plan_sections(plan), 220)
        self.go.setText(_("Switch on"))
        self.go.setEnabled(True)
        self.go.setFocus()

    def _finish(self) -> None:
        tooltip(_("SSP-MMC is on."), parent=mw)
        self._has_previewed = False
        self.accept()

    def _open_settings(self) -> None:
        self.close()
        Window.present(self.session).focus_on(deck_id=None, card_ids=None)
