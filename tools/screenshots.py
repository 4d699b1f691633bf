"""Saves a screenshot of every screen in build/screenshots, and updates those in docs/images."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from anki.collection import Collection

from real_anki import AnkiHome, build_for_this_machine
from run import ROOT
from ssp_mmc.operations.demo import add_sample_cards
from ssp_mmc.storage.folder import folder_of

_LOOKS: dict[str, dict[str, object]] = {
    "light": {},
    "dark": {"night": True},
    "zh_CN": {"language": "zh_CN"},
    "zh_TW": {"language": "zh_TW", "night": True},
}
_IN_DOCS = ("first-run", "settings", "policy", "deck-screen", "results")
_DAYS_LIVED = 21


def _simulate_study(home: AnkiHome) -> None:
    """Has a simulated learner study every deck, so that there are results to show."""
    code = f"import sys, living; living.live_in(sys.argv[1], days={_DAYS_LIVED})"
    subprocess.run([sys.executable, "-c", code, home.collection], cwd=ROOT / "tests", check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--collection", type=Path, help="in place of the demo's; docs are left alone"
    )
    parser.add_argument("--look", choices=list(_LOOKS), action="append")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        collection = args.collection or scratch / "sample.anki2"
        if not args.collection:
            col = Collection(str(collection))
            add_sample_cards(col)
            col.close()
        installed = AnkiHome(scratch / "installed")
        installed.play("installing.install", addon=build_for_this_machine(scratch))
        lived = None
        for look in args.look or _LOOKS:
            folder = ROOT / "build" / "screenshots" / look
            folder.mkdir(parents=True, exist_ok=True)
            home = installed.copy(scratch / look, collection)
            if solved := next(scratch.glob("*/User 1/*.ssp-mmc/policies"), None):
                for kind in ("policies", "fits"):
                    shutil.copytree(solved.with_name(kind), folder_of(home.collection) / kind)
            home.play(
                "pictures.everything", folder=folder, profile={**_LOOKS[look], "welcomed": False}
            )
            if not lived:
                _simulate_study(lived := home)
            lived.copy(scratch / f"{look}-later").play(
                "pictures.weeks_later", folder=folder, profile=_LOOKS[look]
            )
            for screen in _IN_DOCS if look == "light" and not args.collection else ():
                shutil.copy(folder / f"{screen}.png", ROOT / "docs" / "images")


if __name__ == "__main__":
    main()
