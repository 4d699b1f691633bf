"""Looks into a collection's file without Anki, which would change it."""

import sqlite3
from contextlib import closing
from pathlib import Path


def schema_version(file: Path) -> int:
    return int(_first_value(file, "immutable=1", "select ver from col"))


def try_to_read(file: Path) -> None:
    """Raises SQLite's error if another program has locked it."""
    _first_value(file, "mode=ro", "pragma schema_version")


def _first_value(file: Path, mode: str, query: str) -> int:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", timeout=0, uri=True)) as db:
        return db.execute(query).fetchone()[0]
