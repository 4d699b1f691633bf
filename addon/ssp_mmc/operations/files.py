"""Collections as files, for the command line and `load_policy`."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ..anki_io.opening import reading, require_writable, writing
from ..cards.preset import Preset
from ..dates.plan import Plan
from ..storage.folder import folder_of, making
from ..storage.policies import PolicyStore
from .apply import apply_plan
from .collection import CollectionView

_MOST_CACHED = 20  # collections


@contextmanager
def viewing_file(
    path: Path, adjust: Callable[[Preset], Preset], *, to_write: bool = False
) -> Iterator[CollectionView]:
    """Nothing is written beside the file. What was solved goes to the user's cache."""
    with reading(path, to_write=to_write) as col:
        cache = _cache_folder(path)
        view = CollectionView(
            col, adjust, folder=folder_of(path), store=PolicyStore(folder_of(path), cache)
        )
        yield view
    view.store.save(cache)
    with suppress(OSError):
        for old in sorted(cache.parent.iterdir(), key=os.path.getmtime)[:-_MOST_CACHED]:
            shutil.rmtree(old)


def write_plan(path: Path, plan: Plan) -> int:
    """Returns the number of cards moved. An empty plan leaves the file's bytes as they are."""
    if plan.is_empty:
        return 0
    require_writable(path)
    with making(path.with_suffix(".media")), writing(path) as col:  # Anki creates that folder
        return apply_plan(col, plan, undoable=False).moved


def _cache_folder(path: Path) -> Path:
    """One for each version of the file."""
    status = path.stat()
    identity = repr((path.resolve(), status.st_size, status.st_mtime_ns))
    return user_cache_path("ssp-mmc") / hashlib.sha256(identity.encode()).hexdigest()[:16]
