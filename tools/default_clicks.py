"""Runs the jury in ../shared on the policy that the default clicks give.

The jury's own command ticks "Assume that I finish all due cards each day", and this one does not.
"""

import argparse
import importlib
import sys
from pathlib import Path

from run import SHARED
from ssp_mmc.python_api import LoadedPolicy, load_policy


def _with_default_clicks(path: Path, *, change_steps: bool, keeps_up: bool) -> LoadedPolicy:
    return load_policy(path, change_steps=change_steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", nargs="*", help="default: all")
    parser.add_argument("--keep-steps", action="store_true", help="judge the intervals alone")
    args = parser.parse_args()
    folder = SHARED / "jury"
    if not folder.is_dir():
        raise SystemExit(f"Skipped: this needs the jury in {folder}.")
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    jury = importlib.import_module("jury")
    people = args.people or sorted(path.stem for path in folder.glob("people/*.json"))
    jury.report(
        {
            name: jury.judge(name, load=_with_default_clicks, keep_steps=args.keep_steps)
            for name in people
        }
    )


if __name__ == "__main__":
    main()
