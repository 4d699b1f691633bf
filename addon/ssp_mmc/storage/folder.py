"""Manages our folder beside the collection, which holds the files that are not synced."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import UserError
from ..json_object import Json

_UNFINISHED = ".ssp-mmc-unfinished"


def folder_of(collection: str | Path) -> Path:
    return Path(collection).with_suffix(".ssp-mmc")


def has_our_files(collection: str | Path) -> bool:
    """Returns whether our files show that we have ever written to this collection.

    The settings cannot tell us that: the command line stores none, and a sync may remove them.
    """
    return any((folder_of(collection) / name).exists() for name in ("rollback", "marks.json"))


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Creates the folder with its parents, and removes them again if they stay empty."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def cleaning_up_on_failure(folder: Path) -> Iterator[None]:
    """If the block fails, removes what it added to the folder, and the folder too if it is new."""
    before = set(folder.rglob("*"))
    with making(folder):
        try:
            yield
        except BaseException:
            for path in sorted(set(folder.rglob("*")) - before, reverse=True):
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
            raise


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Yields a temporary folder, for files that move into `folder` once they are complete."""
    with (
        making(folder),
        tempfile.TemporaryDirectory(_UNFINISHED, dir=folder, ignore_cleanup_errors=True) as scratch,
    ):
        yield Path(scratch)


def remove_if_possible(path: Path) -> None:
    """Deletes a file if it can. A locked file is left for the clean-up after the next write."""
    with suppress(OSError):
        path.unlink()


def remove_unfinished(folder: Path) -> None:
    """Deletes the temporary folders that a crash left behind."""
    for scratch in folder.glob(f"*{_UNFINISHED}"):
        shutil.rmtree(scratch, ignore_errors=True)


def write_atomically(path: Path, content: bytes) -> None:
    with scratch_in(path.parent) as scratch:
        unfinished = scratch / "content"
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def read_cache[Value](path: Path, version: int, parse: Callable[[Json], Value]) -> Value | None:
    """Returns the parsed file, or None if it is missing, of another version or damaged."""
    try:
        stored = json.loads(path.read_bytes())
        return parse(stored) if stored["version"] == version else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, UserError):
        return None


def write_cache(path: Path, version: int, content: Json) -> None:
    write_atomically(path, json.dumps({**content, "version": version}).encode())
