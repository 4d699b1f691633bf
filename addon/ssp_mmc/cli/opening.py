"""Opens collections as users have them."""

import io
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from anki.collection import Collection
from anki.errors import BackendError

from ..errors import UserError

PACKAGES = (".colpkg", ".apkg")
MOST_BYTES = 8 * 2**30
_MEMBERS = ("collection.anki21b", "collection.anki21", "collection.anki2")  # newest format first
_OLD_SCHEMA = 11


@contextmanager
def reading(path: Path) -> Iterator[Collection]:
    """Opens a copy, since Anki upgrades whatever it opens."""
    _require_file(path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "collection.anki2")
        if path.suffix.lower() in PACKAGES:
            _unpack(path, copy)
        else:
            _require_closed(path)
            shutil.copyfile(path, copy)
            if _journal(path).exists():  # left by a crash, and holding the last changes
                shutil.copyfile(_journal(path), _journal(copy))
        _schema(copy, path)
        with _opened(copy, path) as col:
            if col.sched_ver() < 2:
                col.upgrade_to_v2_scheduler()
            yield col


@contextmanager
def writing(path: Path) -> Iterator[Collection]:
    _require_file(path)
    if path.suffix.lower() in PACKAGES:
        raise UserError(f"{path} is a package, which can only be read. Import it into Anki first.")
    _require_closed(path)
    with _opened(path, path, downgrade=_schema(path, path) == _OLD_SCHEMA) as col:
        if col.sched_ver() < 2:
            raise UserError(
                f"{path} uses Anki's v1 scheduler. Open it in Anki and upgrade it first."
            )
        yield col


@contextmanager
def creating() -> Iterator[Collection]:
    """An empty collection that is thrown away afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "collection.anki2")
        with _opened(path, path) as col:
            yield col


@contextmanager
def _opened(file: Path, name: Path, *, downgrade: bool = False) -> Iterator[Collection]:
    try:
        # Anki 25 prints a stack trace for every slow call, which would end up in our JSON or CSV.
        with redirect_stdout(io.StringIO()):
            col = Collection(str(file))
            try:
                yield col
            finally:
                col.close(downgrade=downgrade)
    except BackendError as error:
        raise UserError(f"Anki cannot use {name}, which may be damaged: {error}") from error


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    _require_size(path.stat().st_size if path.suffix.lower() not in PACKAGES else 0, path)


def _require_size(size: int, path: Path) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{path} holds a collection beyond the limit of {MOST_BYTES >> 30} GB.")


def _require_closed(path: Path) -> None:
    # An open collection always has a journal. Without one, even a look would create it.
    if _journal(path).exists() or _journal(path, "journal").exists():
        try:
            with closing(
                sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout=0, uri=True)
            ) as db:
                db.execute("pragma schema_version")
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise UserError(f"{path} is locked: Anki has it open. Close Anki first.") from error


def _schema(file: Path, name: Path) -> int:
    """Also keeps Anki from turning an empty or foreign file into a new collection."""
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as db:
            return int(db.execute("select ver from col").fetchone()[0])
    except (sqlite3.DatabaseError, TypeError) as error:
        raise UserError(f"{name} is damaged or is not an Anki collection ({error}).") from error


def _unpack(package: Path, target: Path) -> None:
    import zstandard  # only packages need it

    try:
        with zipfile.ZipFile(package) as archive, target.open("wb") as output:
            member = next((name for name in _MEMBERS if name in archive.namelist()), _MEMBERS[-1])
            source: Any = archive.open(member)
            if member == _MEMBERS[0]:
                source = zstandard.open(source)
            while chunk := source.read(2**24):
                output.write(chunk)
                _require_size(output.tell(), package)
    except (zipfile.BadZipFile, KeyError, zstandard.ZstdError) as error:
        raise UserError(f"{package} is damaged or is not an Anki package ({error}).") from error


def _journal(path: Path, kind: str = "wal") -> Path:
    return path.with_name(f"{path.name}-{kind}")
