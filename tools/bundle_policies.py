"""Regenerates the policy matrices that ship with the add-on."""

import json

from ssp_mmc.planning.bundled import FOLDER, solve_default
from ssp_mmc.policy.goals import GOALS


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for goal in GOALS:
        stored = solve_default(goal).to_json()
        # Five digits keep the file small and the same on every processor.
        stored["matrix"]["costs"] = json.loads(
            json.dumps(stored["matrix"]["costs"]),
            parse_float=lambda text: float(f"{float(text):.5g}"),
        )
        (FOLDER / f"{goal}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
