"""Makes an answer button follow other steps than those of the card's preset.

This module needs no numpy.
"""

from math import inf

from anki.scheduler_pb2 import SchedulingState

from ..memory.grades import AGAIN
from ..memory.step_options import ListedSteps, StepOptions

_DAY_SECONDS = 86_400


def follow_steps(
    answer: SchedulingState.Normal, current: SchedulingState.Normal, grade: int, steps: StepOptions
) -> None:
    """Changes `answer` to the step that `steps` would lead to, if there is one.

    The preset's own steps must be the first of `steps`, so that they never last longer.
    """
    is_relearning = current.HasField("relearning") or current.HasField("review")
    minutes = steps.relearning if is_relearning else steps.learning
    if current.HasField("review") and grade != AGAIN:
        return

    in_steps = current.relearning.learning if is_relearning else current.learning
    remaining = in_steps.remaining_steps or len(minutes)
    place, days = ListedSteps(minutes).after(max(len(minutes) - remaining, 0), grade)
    if days == inf:
        return

    if answer.HasField("review"):
        _turn_into_step(answer, current, is_relearning=is_relearning)
    step = answer.relearning.learning if is_relearning else answer.learning
    step.remaining_steps = len(minutes) - place
    step.scheduled_secs = round(days * _DAY_SECONDS)


def _turn_into_step(
    answer: SchedulingState.Normal, current: SchedulingState.Normal, *, is_relearning: bool
) -> None:
    """Keeps a card in its steps that would have left them, with the memory state of that answer."""
    step = SchedulingState.Learning()
    if answer.review.HasField("memory_state"):
        step.memory_state.CopyFrom(answer.review.memory_state)
    if is_relearning:
        answer.relearning.review.CopyFrom(current.relearning.review)
        answer.relearning.learning.CopyFrom(step)
    else:
        answer.learning.CopyFrom(step)
