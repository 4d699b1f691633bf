"""The controls for one preset's settings."""

from collections.abc import Callable
from dataclasses import replace

from aqt.qt import QCheckBox, QHBoxLayout, QSlider, Qt, QWidget

from ...calibration.calibrated_policy import CalibratedPolicy
from ...cards.preset import Preset, Presets
from ...operations.offers import STEPS_OFFER, having_seen
from ...policy.goals import GOALS, goal_class
from ...report.log_view import meanings_of_hard
from ...settings import MOST_MINUTES, MOST_NEW_PER_DAY, MOST_SECONDS, Settings
from ...translation import _
from ..widgets import TickLine, choice, form, heading, hint, number, on_edit, signals_blocked
from .priorities import Priorities

_NOTCHES = 10


class SettingsForm:
    def __init__(self, panel: QWidget, changed: Callable[[], None]) -> None:
        self._panel = panel
        self._shares_budget = False
        self.enabled = QCheckBox(_("Use SSP-MMC for this preset"))
        self.fewer_steps = TickLine("")
        self.keeps_up = QCheckBox(_("From now on I will study every due card"))
        self.hard_means = choice({_("Judge by my answers"): None} | meanings_of_hard())
        self.new_per_day = number(-1, MOST_NEW_PER_DAY)
        self.new_per_day.setSpecialValueText(_("As lately"))
        self.goal = choice({goal_class(goal).title(): goal for goal in GOALS})
        self.balance = QSlider(Qt.Orientation.Horizontal)
        self.balance.setRange(-_NOTCHES, _NOTCHES)
        self.balance.setPageStep(2)
        self.balance.setAccessibleName(_("Less time or more knowledge"))
        self.budget = number(0, MOST_MINUTES, unit=_("min"))
        self.budget.setSpecialValueText(_("None"))
        self.target = number(1, 36500, unit=_("days"))
        self.retire = QCheckBox(_("Retire cards at the target"))
        self.measured = QCheckBox(_("Use the times measured from my reviews"))
        self.success, self.failure = (
            number(0.1, MOST_SECONDS, 10, _("s"), 1) for _cost in range(2)
        )
        self.per_card = QCheckBox(_("Let slow cards wait longer"))
        self.floor = number(30, 98, unit="%", decimals=1)
        self.ceiling = number(30, 99.5, unit="%", decimals=1)
        self.priorities = Priorities(changed)
        self.phones = QCheckBox(_("Show these intervals on phones too"))
        self.state_line = QCheckBox(_("Show the card's state in the reviewer"))
        self._lay_out()
        on_edit(panel, changed)

    def show(self, settings: Settings, *, is_on: bool) -> None:
        self._shares_budget = bool(settings.shared_budget)
        with signals_blocked(*self._panel.findChildren(QWidget)):
            self.enabled.setChecked(is_on)
            self.fewer_steps.box.setChecked(bool(settings.former_steps))
            self.fewer_steps.was_clicked = False
            self.keeps_up.setChecked(settings.keeps_up)
            self.hard_means.setCurrentIndex(max(self.hard_means.findData(settings.hard_means), 0))
            self.new_per_day.setValue(-1 if settings.new_per_day is None else settings.new_per_day)
            self.goal.setCurrentIndex(GOALS.index(settings.goal))
            self.balance.setValue(round(settings.balance * _NOTCHES))
            self.budget.setValue(settings.minutes_per_day or 0)
            self.target.setValue(settings.target_stability)
            self.retire.setChecked(settings.retire_mastered)
            self.measured.setChecked(settings.success_cost is settings.failure_cost is None)
            self.success.setValue(settings.success_cost or self.success.value())
            self.failure.setValue(settings.failure_cost or self.failure.value())
            self.per_card.setChecked(settings.per_card_cost)
            self.floor.setValue(100 * settings.retention_floor)
            self.ceiling.setValue(100 * settings.retention_ceiling)
            self.priorities.set_value(settings.priorities)
            self.phones.setChecked(settings.on_phones)
        self.enable_what_applies()

    def show_measured(self, policy: CalibratedPolicy, steps_offer: str | None) -> None:
        learner = policy.problem.measured
        self.fewer_steps.set_text(steps_offer or "")
        self.fewer_steps.setVisible(bool(steps_offer))
        if self.measured.isChecked():
            with signals_blocked(self.success, self.failure):
                self.success.setValue(learner.success_cost)
                self.failure.setValue(learner.failure_cost)

    def read(self, preset: Preset, presets: Presets) -> Settings:
        """Returns the settings in the form. Raises `UserError` if they contradict each other."""
        is_measured = self.measured.isChecked()
        is_priced = goal_class(self.goal.currentData()).is_priced
        settings = replace(
            preset.settings,
            former_steps=preset.own_steps if self.fewer_steps.box.isChecked() else None,
            keeps_up=self.keeps_up.isChecked(),
            hard_means=self.hard_means.currentData(),
            new_per_day=None if self.new_per_day.value() < 0 else self.new_per_day.value(),
            goal=self.goal.currentData(),
            balance=self.balance.value() / _NOTCHES,
            minutes_per_day=(is_priced and self.budget.value()) or None,
            target_stability=self.target.value(),
            retire_mastered=self.retire.isChecked(),
            success_cost=None if is_measured else self.success.value(),
            failure_cost=None if is_measured else self.failure.value(),
            per_card_cost=self.per_card.isChecked(),
            retention_floor=round(self.floor.value() / 100, 3),
            retention_ceiling=round(self.ceiling.value() / 100, 3),
            priorities=self.priorities.value(),
            on_phones=self.phones.isChecked(),
        )
        was_offered = not (preset.is_on or self.fewer_steps.isHidden())
        if self.enabled.isChecked() and (was_offered or self.fewer_steps.was_clicked):
            settings = having_seen(settings, STEPS_OFFER)
        return presets.switched(settings, preset.id, {preset.key: self.enabled.isChecked()})

    def enable_what_applies(self) -> None:
        is_priced = goal_class(self.goal.currentData()).is_priced
        for widget in (self.budget, self.per_card, self.priorities):
            widget.setEnabled(is_priced)
        self.fewer_steps.setEnabled(self.enabled.isChecked())
        self.balance.setEnabled(is_priced and not (self.budget.value() or self._shares_budget))
        for cost in (self.success, self.failure):
            # The box is read-only rather than disabled, because greyed-out text is hard to read.
            cost.setReadOnly(self.measured.isChecked())

    def _lay_out(self) -> None:
        ends = QHBoxLayout()
        for words, side in (
            (_("Less time"), Qt.AlignmentFlag.AlignLeft),
            (_("As now"), Qt.AlignmentFlag.AlignHCenter),
            (_("More knowledge"), Qt.AlignmentFlag.AlignRight),
        ):
            label = hint(words)
            label.setAlignment(side)
            ends.addWidget(label, 1)
        layout = form(self._panel)
        for row in (
            [self.enabled],
            [self.fewer_steps],
            [self.keeps_up],
            [hint(_("Otherwise the plan is for the days, minutes and limits that you have now."))],
            [_("Grading"), self.hard_means],
            [_("Goal"), self.goal],
            [self.balance],
            [ends],
            [_("Daily budget"), self.budget],
            [hint(_("This is for this preset alone. Any budget takes the place of the slider."))],
            [_("New cards a day"), self.new_per_day],
            [hint(_("What the forecast assumes. Anki's own limit stays as it is."))],
            [_("Target stability"), self.target],
            [hint(_("A card is mastered once it stays above 90% recall for this long."))],
            [self.retire],
            [heading(_("What a review costs"))],
            [self.measured],
            [_("Success cost"), self.success],
            [_("Failure cost"), self.failure],
            [hint(_("Seconds for a pass, and for a lapse with its relearning."))],
            [self.per_card],
            [heading(_("Priorities"))],
            [
                hint(
                    _(
                        "Cards that match a search matter this many times as much. The first "
                        "match counts."
                    )
                )
            ],
            [self.priorities],
            [heading(_("Limits"))],
            [_("Retention floor"), self.floor],
            [_("Retention ceiling"), self.ceiling],
            [hint(_("Every card comes back while its chance of recall is between these."))],
            [heading(_("Elsewhere"))],
            [self.phones],
            [
                hint(
                    _(
                        "Installs a custom scheduling script, which needs Anki's FSRS on. "
                        "Per-card times, priorities, breaks and load balancing wait for the next "
                        "sync on this computer."
                    )
                )
            ],
            [self.state_line],
        ):
            layout.addRow(*row)
        self.fewer_steps.hide()
