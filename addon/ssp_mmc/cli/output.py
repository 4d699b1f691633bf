"""Writes a command's results to standard output or to a file, as text, JSON or CSV."""

import csv
import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from ..errors import UserError
from ..json_object import Json
from ..progress import report_progress

_ANKI_SUFFIXES = (".anki2", ".anki21", ".colpkg", ".apkg")


def check_output(args: Namespace) -> None:
    for path in filter(None, (getattr(args, "output", None), getattr(args, "html", None))):
        inputs = filter(None, (args.collection, getattr(args, "learner", None)))
        if path.suffix.lower() in _ANKI_SUFFIXES or path.resolve() in map(Path.resolve, inputs):
            raise UserError(f"{path} is an input or a collection, and will not be overwritten.")
        if not path.parent.is_dir():
            raise UserError(f"The folder {path.parent} does not exist.")
    if args.json and getattr(args, "output", True) is None:
        raise UserError("--json needs --output for the table.")


def print_result(args: Namespace, data: Json, text: str) -> None:
    report_progress(1)
    print(json.dumps(data, allow_nan=False) if args.json else text)


def write_table(
    args: Namespace, columns: Sequence[str], rows: Iterable[Sequence[object]], **facts: object
) -> None:
    with table_file(args, columns, **facts) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


@contextmanager
def table_file(args: Namespace, columns: Sequence[str], **facts: object) -> Iterator[TextIO]:
    """Opens the --output file, or else standard output, and writes the CSV header to it."""
    if not args.output:
        report_progress(1)
    with (
        args.output.open("w", newline="", encoding="utf-8")
        if args.output
        else nullcontext(sys.stdout) as file
    ):
        print(*columns, sep=",", file=file)
        yield file
    if args.output:
        print_result(args, {"output": str(args.output), **facts}, f"Wrote {args.output}")
