"""Makes our backups. They go in Anki's backup folder, under names that Anki does not prune."""

import errno
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from anki.collection import Collection
from anki.errors import BackendError

from ..anki_io.sync_state import collection_identity
from .folder import folder_of, remove_if_possible, remove_unfinished, scratch_in
from .marks import read_marks, update_marks

# We keep this many recent backups. We also keep the very first, which shows the collection before
# we ever wrote to it.
_MOST_RECENT = 4
_AGE_SECONDS = 24 * 3600
_PREFIX = "before-ssp-mmc-"


def is_backup_due(col: Collection, *, automatic: bool) -> bool:
    backups = _our_backups(col)
    if not backups or read_marks(folder_of(col.path)).backed_up != _file_identity(col):
        return True
    return not automatic and time.time() - backups[-1].stat().st_mtime > _AGE_SECONDS


@contextmanager
def backing_up(col: Collection) -> Iterator[Callable[[], None]]:
    """Starts a backup. Anki copies the collection at once, and compresses it in the background.

    Yields a function that waits for the backup to finish. The backup is kept only if the whole
    `with` block succeeds.
    """
    folder = _folder(col)
    target = folder / f"{_PREFIX}{datetime.now():%Y-%m-%d-%H.%M.%S.%f}.colpkg"
    remove_unfinished(folder)
    if shutil.disk_usage(folder.parent).free < Path(col.path).stat().st_size:
        raise OSError(errno.ENOSPC, "No space left for a backup")
    with scratch_in(folder) as scratch:
        if not col.create_backup(backup_folder=str(scratch), force=True, wait_for_completion=False):
            # Anki declines if nothing has changed since its last backup.
            existing = sorted(folder.glob("*.colpkg"), key=lambda path: path.stat().st_mtime)
            for newest in existing[-1:]:
                shutil.copy(newest, scratch)

        def finish() -> None:
            col.await_backup_completion()
            for made in scratch.glob("*.colpkg"):
                made.replace(target)

        try:
            yield finish
        except BaseException:
            with suppress(BackendError):
                col.await_backup_completion()
            target.unlink(missing_ok=True)
            raise
    update_marks(folder_of(col.path), backed_up=_file_identity(col))
    for old in _our_backups(col)[1:-_MOST_RECENT]:
        remove_if_possible(old)


def _file_identity(col: Collection) -> str:
    """Returns a string that changes when an import replaces the file, even with an older copy."""
    return f"{collection_identity(col)}-{Path(col.path).stat().st_ino}"


def _folder(col: Collection) -> Path:
    return Path(col.path).with_name("backups")


def _our_backups(col: Collection) -> list[Path]:
    """Returns our backups, oldest first."""
    return sorted(_folder(col).glob(f"{_PREFIX}*.colpkg"))
