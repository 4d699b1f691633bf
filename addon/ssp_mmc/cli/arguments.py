"""Defines and parses the command line's arguments.

This module imports nothing heavy, so that --help and usage errors appear quickly.
"""

import argparse
from datetime import date
from pathlib import Path
from typing import NoReturn

from ..errors import UserError
from ..policy.goals import GOALS
from ..version import __version__


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def parse(words: list[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="ssp-mmc", description="Schedule Anki cards for the least study time.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    command("demo", "reschedule a sample collection and compare the schedulers on it")

    for name, purpose in (
        ("states", "write each card's difficulty, stability and retrievability"),
        ("events", "write each review with its interval and grade history"),
    ):
        sub = command(name, purpose)
        _collection(sub)
        _output(sub)

    policy = command("policy", "write the interval for every difficulty and stability")
    _source(policy)
    _output(policy)
    _settings(policy)

    reschedule = command("reschedule", "preview new due dates; with --apply, write them")
    _collection(reschedule)
    reschedule.add_argument("--apply", action="store_true", help="write the dates")
    reschedule.add_argument(
        "--override-manual", action="store_true", help="also move dates that were set by hand"
    )
    reschedule.add_argument(
        "--due-now",
        action="store_true",
        help="move every card at once, to today if overdue; this implies --keeps-up",
    )
    _exam(reschedule).add_argument(
        "--catch-up",
        action="store_true",
        help="move no dates, but pick today's session of the due cards that are worth most",
    )
    _settings(reschedule)

    rollback = command("rollback", "restore the dates from before the last reschedule")
    rollback.add_argument("collection", type=Path)

    results = command("results", "estimate what the add-on has saved, and show any test's result")
    results.add_argument("collection", type=Path)
    results.add_argument(
        "--since",
        type=date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="the day that divides “before” from “since”",
    )
    _report(results)

    compare = command("compare", "simulate SSP-MMC, FSRS, SM-2 and others on the same cards")
    _source(compare).add_argument(
        "--scenario", choices=["paper"], help="the setting of the SSP-MMC paper"
    )
    _report(compare)
    compare.add_argument(
        "--card-text", action="store_true", help="quote your costliest cards in the report"
    )
    compare.add_argument("--cards", type=int, metavar="N", help="cards in all, new ones included")
    compare.add_argument("--new-per-day", type=float, metavar="N")
    compare.add_argument("--reviews-per-day", type=int, metavar="N", help="a daily limit")
    compare.add_argument("--days", type=int, metavar="N")
    compare.add_argument("--seed", type=int, default=0)
    _exam(compare)
    _settings(compare)
    return parser.parse_args(words)


def _collection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("collection", type=Path, help=".anki2; for reading also .colpkg or .apkg")
    parser.add_argument("--search", metavar="Q", help="only the cards that this Anki search finds")


def _output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="F.csv", help="default: standard output")


def _report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="F", help="write a report with charts")


def _source(parser: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("collection", type=Path, nargs="?", help="default: a typical learner")
    source.add_argument("--learner", type=Path, metavar="F.json")
    parser.add_argument("--preset", metavar="NAME", help="default: the one with the most reviews")
    parser.add_argument("--match", metavar="fsrs:0.9|sm2", help="whose knowledge to match")
    return source


def _exam(parser: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    when = parser.add_mutually_exclusive_group()
    when.add_argument(
        "--exam-in", type=int, metavar="DAYS", help="plan for the highest recall on that day"
    )
    when.add_argument("--exam-date", type=date.fromisoformat, metavar="YYYY-MM-DD")
    return when


def _settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings (default: the preset's)")
    group.add_argument(
        "--goal", choices=GOALS, help="same knowledge in less time, or the paper's goal"
    )
    for flag, unit, purpose in (
        ("target-stability", "DAYS", "at which a card is mastered"),
        ("success-cost", "SECONDS", "of a passed review"),
        ("failure-cost", "SECONDS", "of a lapse, relearning included"),
        ("balance", "B", "from -1, less time, to 1, more knowledge"),
        ("minutes-per-day", "MINUTES", "a daily budget"),
        ("retention-floor", "R", "review no later than at this recall"),
        ("retention-ceiling", "R", "review no sooner than at this recall"),
    ):
        group.add_argument(f"--{flag}", type=float, metavar=unit, help=purpose)
    group.add_argument(
        "--per-card-cost", action=argparse.BooleanOptionalAction, help="let slow cards wait longer"
    )
    group.add_argument(
        "--keeps-up",
        action=argparse.BooleanOptionalAction,
        help="assume that every due card is studied, whatever the log and Anki's limits say",
    )
    group.add_argument(
        "--hard-means",
        choices=("forgot", "remembered"),
        help="say whether you press Hard or Again when you forget",
    )
    group.add_argument(
        "--retire-mastered",
        action=argparse.BooleanOptionalAction,
        help="give mastered cards the maximum interval",
    )
    group.add_argument(
        "--priority",
        nargs=2,
        action="append",
        metavar=("Q", "WEIGHT"),
        help="cards that Q finds matter WEIGHT times as much",
    )
