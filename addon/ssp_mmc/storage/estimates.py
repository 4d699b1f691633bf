"""Caches the slow estimates that the deck screen shows. Any of them can be made again."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..json_object import Json
from .folder import read_cache, write_cache

_VERSION = 1


class Validity(NamedTuple):
    """Says how long an estimate may be shown. Days are Anki's day numbers."""

    first_day: int
    last_day: int
    inputs: str  # This is a digest of all that must not have changed since the first day.


def read_estimate[Value](
    folder: Path, name: str, parse: Callable[[Json], Value]
) -> tuple[Validity, Value] | None:
    def parse_both(stored: Json) -> tuple[Validity, Value]:
        first_day, last_day, inputs = stored["validity"]
        return Validity(int(first_day), int(last_day), inputs), parse(stored)

    return read_cache(_path(folder, name), _VERSION, parse_both)


def write_estimate(folder: Path, name: str, validity: Validity, content: Json) -> None:
    """Saves the estimate if it can. A full disk must not stop the page that shows it."""
    with suppress(OSError):
        write_cache(_path(folder, name), _VERSION, {**content, "validity": validity})


def _path(folder: Path, name: str) -> Path:
    return folder / "estimates" / f"{name}.json"
