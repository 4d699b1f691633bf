"""Reads and changes Anki's `SchedulingStates`, which say where each answer button leads."""

import json
from math import ceil

from anki.scheduler_pb2 import SchedulingState, SchedulingStates

INTERVAL_KEY = "sspIvl"
_MOST_CUSTOM_BYTES = 100  # Anki refuses an answer with more, and other add-ons share this space.
_DAY_SECONDS = 86_400


def step_days(states: SchedulingStates) -> dict[int, int]:
    """Returns the wait in days, by grade, for each button that leads to a step or a preview."""
    steps = {}
    for grade, state in _by_grade(states).items():
        if not state.HasField("review"):
            step = state.relearning.learning if state.HasField("relearning") else state.learning
            steps[grade] = ceil(step.scheduled_secs / _DAY_SECONDS)
    return steps


def set_days(states: SchedulingStates, days: dict[int, int] | None) -> None:
    """Sets the interval of each button that leads to a review.

    Grades that are not in `days` keep Anki's interval, but it is still marked as ours in the card's
    custom data. If `days` is None, nothing changes at all.
    """
    if days is None:
        return
    answers = (states.again, states.hard, states.good, states.easy)
    for answer, (grade, state) in zip(answers, _by_grade(states).items(), strict=True):
        if state.HasField("review"):
            state.review.scheduled_days = days.get(grade, state.review.scheduled_days)
            _mark_as_ours(answer, states.current.custom_data, state.review.scheduled_days)


def _mark_as_ours(answer: SchedulingState, present_data: str, days: int) -> None:
    """Saves the interval in the card's custom data too, so that other computers leave it alone."""
    data = json.loads(answer.custom_data or present_data or "{}")
    marked = json.dumps(data | {INTERVAL_KEY: days}, separators=(",", ":"))
    if len(marked) <= _MOST_CUSTOM_BYTES:
        answer.custom_data = marked


def _by_grade(states: SchedulingStates) -> dict[int, SchedulingState.Normal]:
    return {
        grade: state.filtered.rescheduling.original_state
        if state.HasField("filtered")
        else state.normal
        for grade, state in enumerate(
            (states.again, states.hard, states.good, states.easy), start=1
        )
    }
