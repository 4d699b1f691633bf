"""Opens and writes collection files, for the command line and for `load_policy`."""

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

_MOST_CACHED = 20  # The cache keeps the policies of this many versions of collection files.


@contextmanager
def viewing_file(
    path: Path, adjust: Callable[[Preset], Preset], *, to_write: bool = False
) -> Iterator[CollectionView]:
    """Yields a view of a copy of the collection.

    Nothing is written beside the file. Models and policies are saved in the user's cache folder.
    """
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
    # Opening a collection creates its media folder. `making` removes it if it is new and empty.
    with making(path.with_suffix(".media")), writing(path) as col:
        return apply_plan(col, plan, undoable=False).moved


def _cache_folder(path: Path) -> Path:
    """Returns the file's cache folder, which is a different one whenever the file has changed."""
    status = path.stat()
    identity = repr((path.resolve(), status.st_size, status.st_mtime_ns))
    return user_cache_path("ssp-mmc") / hashlib.sha256(identity.encode()).hexdigest()[:16]
