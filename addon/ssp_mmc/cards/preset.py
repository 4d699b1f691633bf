"""Describes a deck preset, with Anki's options and our settings."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..calibration.problem import Baseline
from ..errors import UserError
from ..memory.arrays import Array
from ..memory.revlog import DAY_SECONDS
from ..memory.step_options import StepOptions
from ..settings import TRIAL_DAYS, Exam, Settings, SettingsChange


@dataclass(frozen=True, kw_only=True)
class Preset:
    """One of Anki's presets, or a part of one.

    Decks that set their own desired retention form a separate `Preset`, with the same `id` but a
    different `key`.
    """

    id: int
    name: str
    deck_ids: tuple[int, ...]
    baseline: Baseline
    historical_retention: float
    ignore_before_ms: int
    easy_days: tuple[float, ...]  # These are the capacities of the weekdays, starting on Monday.
    steps: StepOptions
    own_steps: StepOptions  # These are the user's steps from before we shortened them.
    has_own_retention: bool
    new_per_day: int
    reviews_per_day: int
    buries_siblings: bool
    settings: Settings = Settings()
    # At these times the user switched the add-on on, off, on again and so forth.
    switched_ms: tuple[int, ...] = ()
    saved_ms: int = 0  # The user last changed the settings at this time.
    steps_chosen_ms: int = 0  # The user last chose for or against fewer steps at this time.
    fault: UserError | None = None  # If set, this says why the preset cannot be scheduled.

    @property
    def key(self) -> str:
        return f"{self.id}-{self.baseline.retention}"

    @property
    def has_unknown_model(self) -> bool:
        return self.baseline.is_fsrs and self.baseline.fsrs is None

    @property
    def parts(self) -> set[int]:
        """Returns the ids by which `Settings.left_out` refers to this part of Anki's preset.

        Decks with their own retention go by their deck ids, and 0 stands for all the other decks.
        """
        return set(self.deck_ids) if self.has_own_retention else {0}

    @property
    def is_on(self) -> bool:
        return self.settings.enabled and self.parts.isdisjoint(self.settings.left_out)

    @property
    def has_fewer_steps(self) -> bool:
        return self.steps != self.own_steps

    def week(self, weekday: int) -> Array:
        """Returns the easy-day capacities of the seven days that start on this weekday."""
        return np.roll(self.easy_days, -weekday)

    def was_on(self, time_ms: Array) -> Array:
        return np.searchsorted(self.switched_ms, time_ms) % 2 == 1

    @property
    def trial_span_ms(self) -> tuple[int, int]:
        """Returns when this preset's trial starts and ends, or two zeros if it has none."""
        trial = self.settings.trial
        if not (trial and self.was_on(np.array(trial.started_ms))):
            return 0, 0
        planned = trial.started_ms + TRIAL_DAYS * DAY_SECONDS * 1000
        switched_off = (time_ms for time_ms in self.switched_ms if time_ms > trial.started_ms)
        return trial.started_ms, min(planned, trial.ended_ms or planned, *switched_off)

    @property
    def is_in_trial(self) -> bool:
        return self.trial_span_ms[1] > 1000 * time.time()

    def switched_on(self) -> "Preset":
        return replace(self, settings=replace(self.settings, enabled=True, left_out=()))


class Presets(list[Preset]):
    def __init__(self, presets: Iterable[Preset]) -> None:
        super().__init__(presets)
        self._number = {deck: n for n, preset in enumerate(self) for deck in preset.deck_ids}

    @property
    def enabled(self) -> list[Preset]:
        return [preset for preset in self if preset.is_on]

    @property
    def exams(self) -> list[Exam]:
        """Returns the exams of the presets that are switched on, soonest first."""
        found = {exam for preset in self.enabled for exam in preset.settings.exams}
        return sorted(found, key=lambda exam: (exam.date, exam.search))

    def numbers(self, deck_ids: Array) -> Array:
        """Returns the place in this list of each home deck's preset, or 0 for an unknown deck."""
        decks, which = np.unique(deck_ids, return_inverse=True)
        return np.array([self._number.get(deck, 0) for deck in decks.tolist()], int)[which]

    def of_deck(self, deck_id: int) -> Preset:
        return self[self._number.get(deck_id, 0)]

    def switched(self, settings: Settings, preset_id: int, is_on: Mapping[str, bool]) -> Settings:
        """Returns these settings with parts of the preset switched on or off.

        `is_on` is keyed by `Preset.key`. A part that it does not mention stays as it is.
        """
        own = [preset for preset in self if preset.id == preset_id]
        off = [preset for preset in own if not is_on.get(preset.key, preset.is_on)]
        if len(off) == len(own):
            return replace(settings.switched_off(), exams=settings.exams, breaks=settings.breaks)
        left_out = sorted(part for preset in off for part in preset.parts)
        return replace(settings, enabled=True, left_out=tuple(left_out))

    def changes(self, edit: Callable[[Preset], Settings]) -> dict[int, SettingsChange]:
        """Returns the change that `edit` makes, by preset id. Unchanged presets are left out."""
        edits = {preset.id: SettingsChange(preset.settings, edit(preset)) for preset in self}
        return {key: change for key, change in edits.items() if change.before != change.after}
