"""Our folder beside the collection, for what stays on this computer."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

_MARKS_VERSION = 1


def folder_of(collection: str | Path) -> Path:
    return Path(collection).with_suffix(".ssp-mmc")


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def read_cache(path: Path, version: int) -> dict[str, Any]:
    """Empty if the file is missing, damaged or of another version: it can be made again."""
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) and stored.get("version") == version else {}


def write_cache(path: Path, version: int, content: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({**content, "version": version}).encode())


class Marks:
    """How far the add-on's upkeep has got."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "marks.json"

    def get(self, name: str, default: Any) -> Any:
        return read_cache(self._path, _MARKS_VERSION).get(name, default)

    def set(self, **values: Any) -> None:
        marks = read_cache(self._path, _MARKS_VERSION)
        if marks | values != marks:
            write_cache(self._path, _MARKS_VERSION, marks | values)
