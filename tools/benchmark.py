"""Times every feature against Anki's own code, and prints the results as Markdown tables.

It needs the review logs in ../shared.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from benchmarks.collections import collection_rows, daily_review_rows, growth_rows
from benchmarks.engine import simulator_rows, solver_rows
from benchmarks.timing import Row, shown
from real_anki import SHARED, AnkiHome, build_for_this_machine, real_collection, student_collection

_COLLECTIONS = {
    "short": ("short", 1),
    "long": ("long", 1),
    "student": ("student", 1),
    "large": ("long", 18),
    "3×large": ("long", 54),
}
_PARTS = ("engine", "collections", "screens", "growth")


def _print(title: str, rows: Iterable[Row]) -> None:
    print(f"\n## {title}\n\n| Job | Ours | Anki's | Speed-up |\n|---|---|---|---|")
    for row in rows:
        print("|", " | ".join([*row, "", ""][:4]), "|", flush=True)


def _screen_rows(installed: AnkiHome, collection: Path) -> Iterator[Row]:
    home = installed.copy(collection.with_suffix(".home"), collection)
    times = home.play("stopwatch.first_run") | home.play("stopwatch.everything")
    for job, taken in times.items():
        yield job, shown(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=_PARTS, action="append", help="default: all")
    parser.add_argument(
        "--collection", choices=list(_COLLECTIONS), action="append", help="default: all"
    )
    args = parser.parse_args()
    if not SHARED.is_dir():
        raise SystemExit(f"Skipped: the benchmark needs the review logs in {SHARED}.")
    parts = args.part or _PARTS
    names = args.collection or _COLLECTIONS
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        @cache
        def made(log: str, copies: int) -> Path:
            if log == "student":
                return student_collection(folder / "student.anki2")
            return real_collection(
                log, folder / f"{log}-{copies}.anki2", "--fsrs", f"--copies={copies}"
            )

        if "engine" in parts:
            _print("Engine", [*solver_rows(), *simulator_rows(folder), *daily_review_rows(folder)])
        for name in names if "collections" in parts else ():
            _print(f"Collection: {name}", collection_rows(made(*_COLLECTIONS[name])))
        if "screens" in parts:
            installed = AnkiHome(folder / "installed")
            installed.play("installing.install", addon=build_for_this_machine(folder))
            for name in names:
                _print(f"In Anki: {name}", _screen_rows(installed, made(*_COLLECTIONS[name])))
        if "growth" in parts:
            _print("Growth", growth_rows(made("long", 5), made("long", 50)))


if __name__ == "__main__":
    main()
