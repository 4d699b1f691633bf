"""Takes a screenshot of every screen into build/screenshots, and renews those in docs/images."""

import argparse
import shutil
import tempfile
from pathlib import Path

from anki.collection import Collection

from real_anki import AnkiHome, build_for_this_machine
from run import ROOT
from ssp_mmc.operations.demo import add_sample_cards

_LOOKS: dict[str, dict[str, object]] = {
    "light": {},
    "dark": {"night": True},
    "zh_CN": {"language": "zh_CN"},
    "zh_TW": {"language": "zh_TW", "night": True},
}
_IN_DOCS = ("first-run", "settings", "policy")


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
        for look in args.look or _LOOKS:
            folder = ROOT / "build" / "screenshots" / look
            folder.mkdir(parents=True, exist_ok=True)
            home = installed.copy(scratch / look, collection)
            home.play(
                "pictures.everything", folder=folder, profile={**_LOOKS[look], "welcomed": False}
            )
            for screen in _IN_DOCS if look == "light" and not args.collection else ():
                shutil.copy(folder / f"{screen}.png", ROOT / "docs" / "images")


if __name__ == "__main__":
    main()
