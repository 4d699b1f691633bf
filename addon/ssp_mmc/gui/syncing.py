"""Tracks Anki's syncs. Anki's hooks do not say whether one succeeded, so we wrap its methods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from anki.collection import Collection
from anki.hooks import wrap
from anki.sync import SyncOutput
from aqt import mw

from ..operations.sync import before_sync, resend_dropped_choices
from ..storage.folder import has_our_files
from ..storage.settings import is_in_use
from .messages import report_failure, report_from_background


@dataclass
class SyncProgress:
    is_running: bool = False
    has_succeeded: bool = False  # This describes only the latest sync.


sync_progress = SyncProgress()


def has_used_addon(col: Collection) -> bool:
    """Returns whether the add-on has ever been used on this collection."""
    return is_in_use(col) or has_our_files(col.path)


def wrap_sync() -> None:
    for method, wrapper in (
        ("sync_collection", _around_sync),
        ("full_upload_or_download", _around_full_sync),
    ):
        setattr(Collection, method, wrap(getattr(Collection, method), wrapper, "around"))


def report_unless_syncing(error: Exception) -> None:
    # A full sync closes the collection even while a task is using it, which makes the task fail.
    # The work is redone after the sync, so the user need not be told.
    if not sync_progress.is_running:
        report_failure(error)


def _around_sync(
    col: Collection, *arguments: object, _old: Callable[..., SyncOutput], **options: object
) -> SyncOutput:
    sync = partial(_old, col, *arguments, **options)
    if col is not mw.col:
        return sync()
    _if_in_use(col, before_sync)
    output = sync()
    sync_progress.has_succeeded = output.required == output.NO_CHANGES
    if sync_progress.has_succeeded:
        _if_in_use(col, partial(resend_dropped_choices, sync=sync))
    return output


def _if_in_use(col: Collection, action: Callable[[Collection], None]) -> None:
    try:
        if has_used_addon(col):
            action(col)
    except Exception as error:  # A fault of ours must not keep the user from syncing.
        report_from_background(error)


def _around_full_sync(col: Collection, _old: Callable[..., None], **options: object) -> None:
    _old(col, **options)
    sync_progress.has_succeeded |= col is mw.col
