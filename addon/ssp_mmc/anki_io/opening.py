"""Opens collection files and packages outside Anki, in any format that users may have."""

import io
import os
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import IO

from anki.collection import Collection
from anki.errors import BackendError
from compression import zstd

from ..errors import UserError
from .database import database
from .faults import Fault, fault_of, file_fault

PACKAGES = (".colpkg", ".apkg")
MOST_BYTES = 8 * 2**30
# The newest format comes first.
_MEMBERS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_OLD_SCHEMA = 11


@contextmanager
def reading(path: Path, *, to_write: bool = False) -> Iterator[Collection]:
    """Opens a copy of the collection, because Anki changes any file that it opens.

    With `to_write`, a file that `writing` could not write is refused.
    """
    _require_file(path)
    is_package = path.suffix.lower() in PACKAGES
    if is_package and to_write:
        raise UserError(f"{path} is a package, which can only be read. Import it into Anki first.")
    with _explaining_file_errors(path), tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "collection.anki2")
        if is_package:
            _unpack(path, copy)
        else:
            _require_closed(path)
            shutil.copyfile(path, copy)
            # A crash leaves a journal behind, which holds the latest changes.
            if _journal(path).exists():
                shutil.copyfile(_journal(path), _journal(copy))
        _checked_schema(copy, path)
        with _opened(copy) as col:
            if col.sched_ver() < 2:
                if to_write:
                    raise UserError(
                        f"{path} uses Anki's v1 scheduler. Open it in Anki and upgrade it first."
                    )
                col.upgrade_to_v2_scheduler()
            if path.suffix.lower() == ".apkg" and _has_memory_states(col):
                col.set_config("fsrs", True)
            yield col


def require_writable(path: Path) -> None:
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise UserError(f"Cannot write to {path}. The file or its folder is read-only.")


@contextmanager
def writing(path: Path) -> Iterator[Collection]:
    """Opens the collection itself. Call this only after `reading` has accepted the file."""
    with _explaining_file_errors(path):
        # On Windows, SQLite would take a file that another program is using for a read-only one.
        path.open("r+b").close()
        is_old = _checked_schema(path, path) == _OLD_SCHEMA
        with _opened(path, downgrade=is_old) as col:
            yield col


@contextmanager
def creating() -> Iterator[Collection]:
    """Opens an empty collection that is thrown away afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "collection.anki2")
        with _opened(path) as col:
            yield col


@contextmanager
def _opened(file: Path, *, downgrade: bool = False) -> Iterator[Collection]:
    # Anki 25 prints a stack trace for every slow call, which would end up in our JSON or CSV.
    with redirect_stdout(io.StringIO()):
        col = Collection(str(file))
        try:
            yield col
        finally:
            col.close(downgrade=downgrade)


@contextmanager
def _explaining_file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (BackendError, OSError) as error:
        if cause := file_fault(error):
            raise UserError(f"Cannot use {path}. {cause}") from error
        if isinstance(error, OSError):
            raise
        raise UserError(f"Anki cannot use {path}, which may be damaged: {error}") from error


def _has_memory_states(col: Collection) -> bool:
    """Returns whether FSRS was on, which a deck package does not say.

    Anki keeps a memory state in a card's data only while FSRS is on.
    """
    return bool(database(col).scalar("select 1 from cards where data like '%\"s\":%' limit 1"))


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    _require_size(path.stat().st_size if path.suffix.lower() not in PACKAGES else 0, path)


def _require_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{path} holds a collection beyond the limit of {MOST_BYTES >> 30} GB.")


def _require_closed(path: Path) -> None:
    # An open collection always has a journal. If there is none, we skip the test, because even
    # reading the file would create one.
    if _journal(path).exists() or _journal(path, "journal").exists():
        try:
            _try_to_read(path)
        except sqlite3.DatabaseError as error:
            if fault_of(error) is Fault.LOCKED:
                message = f"{path} is locked: Anki has it open, or another program. Close it first."
                raise UserError(message) from error


def _checked_schema(file: Path, name: Path) -> int:
    """Returns the schema version of `file`. An error refers to the file as `name`.

    This check also keeps Anki from turning an empty or foreign file into a new collection.
    """
    try:
        return _schema_version(file)
    except (sqlite3.DatabaseError, TypeError) as error:
        raise UserError(f"{name} is damaged or is not an Anki collection ({error}).") from error


def _unpack(package: Path, target: Path) -> None:
    try:
        with zipfile.ZipFile(package) as archive, target.open("wb") as output:
            member = next((name for name in _MEMBERS if name in archive.namelist()), _MEMBERS[-1])
            source: IO[bytes] | zstd.ZstdFile = archive.open(member)
            if member == _MEMBERS[0]:
                source = zstd.ZstdFile(source)
            while chunk := source.read(2**24):
                output.write(chunk)
                _require_size(output.tell(), package)
    except (zipfile.BadZipFile, KeyError, EOFError, zstd.ZstdError) as error:
        raise UserError(f"{package} is damaged or is not an Anki package ({error}).") from error


def _journal(path: Path, kind: str = "wal") -> Path:
    return path.with_name(f"{path.name}-{kind}")


def _schema_version(file: Path) -> int:
    return int(_first_value(file, "immutable=1", "select ver from col"))


def _try_to_read(file: Path) -> None:
    """Raises SQLite's error if another program has locked the file."""
    _first_value(file, "mode=ro", "pragma schema_version")


def _first_value(file: Path, mode: str, query: str) -> int:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", timeout=0, uri=True)) as db:
        return db.execute(query).fetchone()[0]
