"""Lets a long task report its progress, and be cancelled, without knowing who is watching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from .errors import CancelledError

# A watcher is called with the share of the work that is done. It can raise to cancel the work.
Watcher = Callable[[float], None]

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda _share: None)
_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


def report_progress(share: float) -> None:
    _watcher.get()(share)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def stop_if_cancelled() -> None:
    """Lets work that cannot tell its progress be cancelled too."""
    if _is_cancelled.get()():
        raise CancelledError


@contextmanager
def cancelled_if(condition: Callable[[], bool]) -> Iterator[None]:
    token = _is_cancelled.set(condition)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def part_of_work(start: float, end: float) -> AbstractContextManager[None]:
    """Scales the progress reported inside the block to the range from `start` to `end`."""
    outer = _watcher.get()
    return watching(lambda share: outer(start + share * (end - start)))


def for_each[Item](items: Sequence[Item], work: Callable[[Item], object]) -> None:
    """Calls `work` on each item, and gives each item an equal share of the progress."""
    for done, item in enumerate(items):
        with part_of_work(done / len(items), (done + 1) / len(items)):
            report_progress(0)
            work(item)
