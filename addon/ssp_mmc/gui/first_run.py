"""From install to a rescheduled collection: see the forecast, switch on, apply."""

from aqt import mw
from aqt.qt import QCheckBox, QVBoxLayout
from aqt.utils import tooltip

from ..calibration.comparison import Step
from ..calibration.forecast import forecast
from ..operations.collection import CollectionView, load_presets
from ..operations.reschedule import plan_reschedule
from ..operations.solve import measure_preset, policy_of
from ..report.forecast_view import forecast_section
from ..report.page import Section
from ..report.plan_view import plan_sections
from ..scheduling.plan import Plan
from ..translation import _
from .dialog import Dialog
from .session import Session
from .widgets import button, text
from .window import Window


class FirstRun(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session, (760, 660))
        self.plan: Plan | None = None
        self._is_on = False
        self.introduction = text(
            _(
                "SSP-MMC gives each card the interval that costs you the least time. Nothing "
                "changes until you switch it on."
            )
        )
        self.also_reschedule = QCheckBox(_("Then preview new dates for my existing cards"))
        self.also_reschedule.setChecked(True)
        self.more = button(_("Settings…"), self._open_settings)
        self.go = button(_("Switch on"), self._go)
        self.go.setDefault(True)
        self.go.setEnabled(False)
        for widget in (self.more, button(_("Not now"), self.close), self.go):
            self.footer.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.addWidget(self.introduction)
        layout.addLayout(self.page_area, 1)
        layout.addWidget(self.also_reschedule)
        layout.addLayout(self.footer)
        self.run(self._measure, self._show)

    def on_collection_changed(self) -> None:
        if self._is_on:
            self._preview()

    def _measure(self, step: Step) -> list[Section]:
        view = CollectionView(mw.col)
        preset = view.busiest_preset()
        measured = measure_preset(view, preset)
        step()
        found = forecast(policy_of(view, preset), measured.typical_cards)
        section = forecast_section(found, preset, measured)
        view.store.save()
        if len(view.presets) > 1:
            section.notes.append(
                _(
                    "This is your busiest preset, “{name}”. Switching on covers every preset, "
                    "each with its own policy."
                ).format(name=preset.name)
            )
        return [section]

    def _show(self, sections: list[Section]) -> None:
        self.page.show_sections(sections, 260)
        self.go.setEnabled(True)
        self.go.setFocus()

    def _go(self) -> None:
        self.go.setEnabled(False)
        if self.plan:
            self.apply(self.plan, self.accept)
            self.go.setEnabled(True)
        else:
            changes = load_presets(mw.col).changes(lambda preset: preset.switched_on().settings)
            self.save(changes, self._on_switched_on)

    def _on_switched_on(self) -> None:
        if self.also_reschedule.isChecked():
            self._is_on = True
            self._preview()
        else:
            self.accept()

    def _preview(self) -> None:
        self.go.setEnabled(False)
        self.run(lambda _step: plan_reschedule(CollectionView(mw.col)), self._offer)

    def _offer(self, plan: Plan) -> None:
        if plan.is_empty:
            tooltip(_("SSP-MMC is on."), parent=mw)
            self.accept()
            return
        self.plan = plan
        self.introduction.setText(
            _(
                "SSP-MMC is on for your next answers. Applying these dates takes a backup first, "
                "and can be rolled back."
            )
        )
        self.also_reschedule.hide()
        self.go.setText(_("Apply"))
        self._show(plan_sections(plan))

    def _open_settings(self) -> None:
        self.close()
        Window.present(self.session).focus_on(deck_id=None, card_ids=None)
