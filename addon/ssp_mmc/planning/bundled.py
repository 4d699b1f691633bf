"""The policies that ship ready-made, for a learner of whom nothing is known yet."""

import json
from dataclasses import replace
from pathlib import Path

from ..memory.learner import graded_learner
from ..simulation.scenarios import REFERENCE_DECK
from .problem import Baseline, Problem
from .settings import Settings
from .tuning import Tuning, tune

FOLDER = Path(__file__).parents[1] / "policy" / "bundled"


def solve_default(goal: str) -> Tuning:
    return tune(Problem(graded_learner(), Settings(goal=goal)), REFERENCE_DECK)


def bundled_tuning(settings: Settings, baseline: Baseline) -> Tuning | None:
    """None unless these settings ask for what was bundled."""
    # Default SM-2 keeps about as much as FSRS at 90%, which is near enough until calibration.
    is_default = baseline.retention == 0.9 and baseline.options.interval_modifier == 1
    if not is_default or settings.shaping() != replace(Settings(), goal=settings.goal):
        return None
    stored = json.loads((FOLDER / f"{settings.goal}.json").read_bytes())
    return Tuning.from_json(stored, settings, baseline)
