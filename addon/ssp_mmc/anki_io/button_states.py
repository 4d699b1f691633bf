"""Reads and changes Anki's `SchedulingStates`: where each answer button leads."""

from math import ceil

from anki.scheduler_pb2 import SchedulingState, SchedulingStates

_DAY_SECONDS = 86_400


def step_days(states: SchedulingStates) -> dict[int, int]:
    """By grade, for the buttons that lead to a step (or a preview) and not to a review."""
    steps = {}
    for grade, state in _by_grade(states).items():
        if not state.HasField("review"):
            step = state.relearning.learning if state.HasField("relearning") else state.learning
            steps[grade] = ceil(step.scheduled_secs / _DAY_SECONDS)
    return steps


def set_days(states: SchedulingStates, days: dict[int, int]) -> None:
    buttons = _by_grade(states)
    for grade, interval in days.items():
        buttons[grade].review.scheduled_days = interval


def _by_grade(states: SchedulingStates) -> dict[int, SchedulingState.Normal]:
    return {
        grade: state.filtered.rescheduling.original_state
        if state.HasField("filtered")
        else state.normal
        for grade, state in enumerate(
            (states.again, states.hard, states.good, states.easy), start=1
        )
    }
