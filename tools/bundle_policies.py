"""Regenerates the policy matrices that ship with the add-on."""

import json

from ssp_mmc.calibration.bundled import FOLDER
from ssp_mmc.calibration.calibrate import Policies, calibrate
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.policy.goals import GOALS
from ssp_mmc.settings import Settings
from ssp_mmc.simulation.cards import REFERENCE_CARDS


def solve_default(goal: str) -> Policies:
    return calibrate(Problem(graded_learner(), Settings(goal=goal)), REFERENCE_CARDS)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for goal in GOALS:
        exact = json.dumps(solve_default(goal).to_json())
        # Rounding to six digits keeps the file small, and the same on every processor.
        stored = json.loads(exact, parse_float=lambda text: float(f"{float(text):.6g}"))
        for choice in filter(None, stored["vote"]):
            choice["matrix"]["stabilities"] = json.loads(exact)["vote"][0]["matrix"]["stabilities"]
        (FOLDER / f"{goal}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
