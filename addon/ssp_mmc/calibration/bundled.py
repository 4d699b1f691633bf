"""The policies that ship ready-made, for a learner of whom nothing is known yet."""

import json
from dataclasses import replace
from pathlib import Path

from ..settings import Settings
from .calibrate import Policies
from .calibrated_policy import CalibratedPolicy
from .problem import Baseline

FOLDER = Path(__file__).parents[1] / "policy" / "bundled"


def bundled_policy(settings: Settings, baseline: Baseline) -> CalibratedPolicy | None:
    """None unless these settings ask for what was bundled."""
    # Default SM-2 keeps about as much as FSRS at 90%, which is near enough until calibration.
    is_default = baseline.retention == 0.9 and baseline.options.interval_modifier == 1
    if not is_default or settings.policy_inputs() != Settings(goal=settings.goal):
        return None
    stored = json.loads((FOLDER / f"{settings.goal}.json").read_bytes())
    policy = Policies.from_json(stored, settings, baseline).with_present_steps
    # Cards keep the states that Anki gives them.
    learner = policy.learner.under(policy.problem.fsrs)
    return replace(policy, problem=replace(policy.problem, measured=learner))
