"""Follows Anki's sync. Its hooks run on the main thread and do not say how the sync went."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from anki.collection import Collection
from anki.errors import BackendError
from anki.hooks import wrap
from anki.sync import SyncOutput
from aqt import mw

from ..storage.folder import has_records
from ..storage.settings import is_in_use
from .messages import report_failure, report_from_background
from .numpy_loader import load_numpy


@dataclass
class SyncProgress:
    is_running: bool = False
    has_succeeded: bool = False  # the latest one


sync_progress = SyncProgress()


def wrap_sync() -> None:
    for method, wrapper in (
        ("sync_collection", _around_sync),
        ("full_upload_or_download", _around_full_sync),
    ):
        setattr(Collection, method, wrap(getattr(Collection, method), wrapper, "around"))


def report_unless_syncing(error: Exception) -> None:
    # A full sync closes the collection under a running task; the work is redone after it.
    if not sync_progress.is_running:
        report_failure(error)


def _around_sync(
    col: Collection, *arguments: object, _old: Callable[..., SyncOutput], **options: object
) -> SyncOutput:
    exchange = partial(_old, col, *arguments, **options)
    if col is not mw.col:
        return exchange()
    output = _yielding(col, exchange)
    sync_progress.has_succeeded = output.required == output.NO_CHANGES
    return output


def _around_full_sync(col: Collection, _old: Callable[..., None], **options: object) -> None:
    _old(col, **options)
    sync_progress.has_succeeded |= col is mw.col


def _yielding(col: Collection, exchange: Callable[[], SyncOutput]) -> SyncOutput:
    try:
        if is_in_use(col) or has_records(col.path):
            load_numpy()
            from ..operations.sync import sync_yielding

            return sync_yielding(col, exchange)
    except BackendError:
        raise
    except Exception as error:  # a fault of ours must not keep the user from syncing
        report_from_background(error)
    return exchange()
