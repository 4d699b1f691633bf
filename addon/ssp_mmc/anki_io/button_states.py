"""Reads and changes Anki's `SchedulingStates`, which say where each answer button leads."""

import json
from math import ceil
from typing import NamedTuple

from anki.scheduler_pb2 import SchedulingState, SchedulingStates

from ..memory.step_options import StepOptions
from .step_states import follow_steps

INTERVAL_KEY = "sspIvl"
_MOST_CUSTOM_BYTES = 100  # Anki refuses an answer with more, and other add-ons share this space.
_DAY_SECONDS = 86_400


def step_days(states: SchedulingStates) -> dict[int, int]:
    """Returns the wait in days, by grade, for each button that leads to a step or a preview."""
    steps = {}
    for grade, answer in _by_grade(states).items():
        state = _normal(answer)
        if not state.HasField("review"):
            step = state.relearning.learning if state.HasField("relearning") else state.learning
            steps[grade] = ceil(step.scheduled_secs / _DAY_SECONDS)
    return steps


class ButtonChoice(NamedTuple):
    """Holds what we change on one card's answer buttons."""

    # These are the intervals by grade. A grade that is missing keeps Anki's interval, but that is
    # still marked as ours in the card's custom data. With None, no interval is changed or marked.
    days: dict[int, int] | None = None
    steps: StepOptions | None = None  # The card follows these steps in place of its preset's.

    def apply(self, states: SchedulingStates) -> None:
        """Changes all four buttons. Doing so twice changes nothing more."""
        for grade, answer in _by_grade(states).items():
            self.apply_to_answer(answer, states.current, grade)

    def apply_to_answer(
        self, answer: SchedulingState, current: SchedulingState, grade: int
    ) -> int | None:
        """Changes one button, and returns its interval if it leads to a review."""
        state = _normal(answer)
        if self.steps:
            follow_steps(state, _normal(current), grade, self.steps)
        if self.days is None or not state.HasField("review"):
            return None
        state.review.scheduled_days = self.days.get(grade, state.review.scheduled_days)
        _mark_as_ours(answer, current.custom_data, state.review.scheduled_days)
        return state.review.scheduled_days


def _mark_as_ours(answer: SchedulingState, present_data: str, days: int) -> None:
    """Saves the interval in the card's custom data too, so that other computers leave it alone."""
    data = json.loads(answer.custom_data or present_data or "{}")
    marked = json.dumps(data | {INTERVAL_KEY: days}, separators=(",", ":"))
    if len(marked) <= _MOST_CUSTOM_BYTES:
        answer.custom_data = marked


def _by_grade(states: SchedulingStates) -> dict[int, SchedulingState]:
    return dict(enumerate((states.again, states.hard, states.good, states.easy), start=1))


def _normal(answer: SchedulingState) -> SchedulingState.Normal:
    is_filtered = answer.HasField("filtered")
    return answer.filtered.rescheduling.original_state if is_filtered else answer.normal
