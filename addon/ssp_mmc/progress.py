"""Lets long work say how far it has got, and be stopped, without knowing who is watching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[float], None]  # gets the share done, and raises to cancel

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda _share: None)


def report_progress(share: float) -> None:
    _watcher.get()(share)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def part_of_work(start: float, end: float) -> AbstractContextManager[None]:
    """What is reported inside counts as this stretch of the whole."""
    outer = _watcher.get()
    return watching(lambda share: outer(start + share * (end - start)))


def for_each(items: Sequence[Item], work: Callable[[Item], object]) -> None:
    """Each item counts as an equal stretch of the whole."""
    for done, item in enumerate(items):
        with part_of_work(done / len(items), (done + 1) / len(items)):
            report_progress(0)
            work(item)
