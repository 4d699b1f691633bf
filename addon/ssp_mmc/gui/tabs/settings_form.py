"""The controls for one preset's settings."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from aqt.qt import QHBoxLayout, QSlider, Qt, QVBoxLayout, QWidget

from ...calibration.calibrated_policy import CalibratedPolicy
from ...cards.preset import Preset, Presets
from ...operations.offers import STEPS_OFFER, having_seen
from ...policy.goals import GOALS, goal_class
from ...report.log_view import meanings_of_hard
from ...settings import MOST_MINUTES, MOST_NEW_PER_DAY, MOST_SECONDS, Settings
from ...translation import _
from ..panel import Panel, stack_panels
from ..widgets import TickLine, button, choice, hint, number, on_edit, signals_blocked
from .priorities import Priorities

_NOTCHES = 10


class SettingsForm:
    def __init__(self, panel: QWidget, changed: Callable[[], None]) -> None:
        self._panel = panel
        self._shares_budget = False
        self.priorities = Priorities(changed)
        panels = self._main_panel(), self._time_panel(), self._mastery_panel()
        more = self._more_panel()
        more.hide()
        self.more_button = button(_("More options…"), lambda: self._unfold(more))
        stack_panels(panel, *panels, self.more_button, more)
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
        self.steps_row.setVisible(bool(steps_offer))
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
        was_offered = not (preset.is_on or self.steps_row.isHidden())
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

    def _unfold(self, more: Panel) -> None:
        more.show()
        self.hard_means.setFocus()
        self.more_button.hide()

    def _main_panel(self) -> Panel:
        panel = Panel(_("Scheduling"))
        self.enabled = panel.add_tick(
            _("Use SSP-MMC for this preset"),
            _(
                "Each answer then gets an interval that is chosen to save you time. Cards that you "
                "have already studied keep their dates until you reschedule them."
            ),
        )
        self.fewer_steps = TickLine("")
        self.steps_row = panel.add(
            self.fewer_steps,
            explanation=_(
                "In simulation, repeating a card minutes after you got it right adds little. This "
                "changes the steps in your deck options, and unticking it puts them back."
            ),
        )
        self.steps_row.hide()
        self.keeps_up = panel.add_tick(
            _("Assume that I finish all due cards each day"),
            _("Otherwise the forecast is for the days, minutes and limits that you have now."),
        )
        return panel

    def _time_panel(self) -> Panel:
        self.balance = QSlider(Qt.Orientation.Horizontal)
        self.balance.setRange(-_NOTCHES, _NOTCHES)
        self.balance.setPageStep(2)
        self.budget = number(0, MOST_MINUTES, unit=_("min"))
        self.budget.setSpecialValueText(_("None"))

        panel = Panel(_("Time and memory"))
        row = panel.add(
            self.balance,
            _("How much to remember"),
            _(
                "In the middle, you should remember about as much as with Anki alone. Move left to "
                "study less, or right to remember more."
            ),
        )
        ends = QHBoxLayout()
        for words, side in (
            (_("Study less"), Qt.AlignmentFlag.AlignLeft),
            (_("As now"), Qt.AlignmentFlag.AlignHCenter),
            (_("Remember more"), Qt.AlignmentFlag.AlignRight),
        ):
            label = hint(words)
            label.setAlignment(side)
            ends.addWidget(label, 1)
        cast(QVBoxLayout, row.layout()).insertLayout(2, ends)
        panel.add(
            self.budget,
            _("Daily time budget"),
            _(
                "Intervals are set so that this preset takes this long a day. "
                "It replaces the slider."
            ),
        )
        return panel

    def _mastery_panel(self) -> Panel:
        self.goal = choice({goal_class(goal).title(): goal for goal in GOALS})
        self.target = number(1, 36500, unit=_("days"))
        self.success, self.failure = (
            number(0.1, MOST_SECONDS, 10, _("s"), 1) for _cost in range(2)
        )

        panel = Panel(_("Mastering cards"))
        panel.add(
            self.goal,
            _("Goal"),
            _(
                "The first goal keeps what you remember along the way. The second brings each card "
                "to the target stability with the least study, even if you forget more meanwhile."
            ),
        )
        panel.add(
            self.target,
            _("Target stability"),
            _("A card is mastered once you would remember it this long, 9 times out of 10."),
        )
        self.measured = panel.add_tick(
            _("Use my real answer times as costs"),
            _(
                "Untick this to type your own costs. They change the intervals, but the minutes in "
                "the forecast still come from your real answer times."
            ),
        )
        panel.add(
            self.success, _("Success cost"), _("This is how long a review takes if you pass.")
        )
        panel.add(
            self.failure,
            _("Failure cost"),
            _(
                "This is how long a review takes if you press Again, with relearning. The higher "
                "it is beside the success cost, the more your intervals avoid forgetting."
            ),
        )
        return panel

    def _more_panel(self) -> Panel:
        self.hard_means = choice({_("Detect it automatically"): None} | meanings_of_hard())
        self.new_per_day = number(-1, MOST_NEW_PER_DAY)
        self.new_per_day.setSpecialValueText(_("My recent pace"))
        self.floor = number(30, 98, unit="%", decimals=1)
        self.ceiling = number(30, 99.5, unit="%", decimals=1)

        panel = Panel(_("More options"))
        panel.add(
            self.hard_means,
            _("Which button do you press when you forget?"),
            _("If that is Hard, it counts as forgotten. Your review history is not changed."),
        )
        panel.add(
            self.new_per_day,
            _("New cards a day"),
            _("The forecast assumes this many. The limit in your deck options stays as it is."),
        )
        panel.add(
            self.floor,
            _("Lowest chance of recall"),
            _("A card comes back before your chance of recalling it falls below this."),
        )
        panel.add(
            self.ceiling,
            _("Highest chance of recall"),
            _("A card does not come back while your chance of recalling it is above this."),
        )
        panel.add(
            self.priorities,
            _("Priorities"),
            _(
                "Cards that a search finds matter this many times as much as others, so they come "
                "back sooner or later. The first search that finds a card counts."
            ),
        )
        self.per_card = panel.add_tick(
            _("Show time-consuming cards less often"),
            _("A card that takes you long to answer is shown less often, and a quick one more."),
        )
        self.retire = panel.add_tick(
            _("Stop reviewing mastered cards"),
            _("A mastered card gets the maximum interval of your deck options."),
        )
        self.phones = panel.add_tick(
            _("Use SSP-MMC's intervals on phones too"),
            _(
                "This installs a custom scheduling script, which needs FSRS to be on. Without it, "
                "answers on a phone get their intervals when you next sync this computer."
            ),
        )
        self.state_line = panel.add_tick(
            _("Show the card's state under each answer"),
            _("This adds a line with the card's difficulty, stability and retrievability."),
        )
        return panel
