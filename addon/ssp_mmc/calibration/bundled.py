"""Loads the ready-made policies that ship with the add-on, for users not yet measured."""

import json
from dataclasses import replace
from pathlib import Path

from ..settings import Settings
from .calibrate import Policies
from .calibrated_policy import CalibratedPolicy
from .problem import Baseline

FOLDER = Path(__file__).parents[1] / "policy" / "bundled"


def bundled_policy(settings: Settings, baseline: Baseline) -> CalibratedPolicy | None:
    """Returns the bundled policy, or None if it was not made for these settings and baseline."""
    # Default SM-2 retains about as much as FSRS at 90%, so the same policy is near enough for both
    # until the preset is calibrated.
    is_default = baseline.retention == 0.9 and baseline.options.interval_modifier == 1
    if not is_default or settings.policy_inputs() != Settings(goal=settings.goal):
        return None
    stored = json.loads((FOLDER / f"{settings.goal}.json").read_bytes())
    policy = Policies.from_json(stored, settings, baseline).with_present_steps
    # The learner takes the preset's own FSRS model, so that cards keep Anki's memory states.
    learner = policy.learner.under(policy.problem.fsrs)
    return replace(policy, problem=replace(policy.problem, measured=learner))
