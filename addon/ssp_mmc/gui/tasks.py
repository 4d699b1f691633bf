"""Runs work off the main thread.

A task's result or error is dropped if its collection has closed in the meantime.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.operations import CollectionOp, QueryOp
from aqt.qt import QTimer, QWidget

from ..errors import CancelledError
from .messages import report_failure

OURS = object()  # Our own operations pass this to Anki as their initiator.

# Only one computation runs at a time. Computations share caches, and a second thread would only
# slow the window down.
_computing = threading.Lock()
_under_way: set["_Task"] = set()


class _Task:
    def __init__(self) -> None:
        self._col = mw.col
        _under_way.add(self)

    @property
    def is_wanted(self) -> bool:
        # Importing a collection replaces `mw.col` without firing a hook, so we compare it too.
        return self in _under_way and self._col is mw.col

    def finish[Result](self, callback: Callable[[Result], None], value: Result) -> None:
        try:
            if self.is_wanted:
                callback(value)
        except Exception as error:
            report_failure(error)
        finally:
            _under_way.discard(self)


def abandon_all() -> None:
    _under_way.clear()


def compute[Result](
    work: Callable[[], Result],
    then: Callable[[Result], None] = lambda _result: None,
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """Runs `work`, which must not change the collection, and passes its result to `then`.

    The work runs outside Anki's queue of operations, so answering a card never waits for it. Unlike
    a QueryOp, it also leaves the browser usable.
    """
    task = _Task()

    def in_turn() -> Result:
        with _computing:
            if not task.is_wanted:
                raise CancelledError
            return work()

    def done(future: Future[Result]) -> None:
        error = future.exception()
        if isinstance(error, Exception):
            task.finish(failed, error)
        else:
            task.finish(then, future.result())

    mw.taskman.run_in_background(in_turn, done, uses_collection=False)


def store[Result](
    work: Callable[[Collection], Result], then: Callable[[Result], None] = lambda _result: None
) -> None:
    """Runs a small write in the background, without telling Anki's screens to refresh."""
    task = _Task()

    def if_wanted(col: Collection) -> Result:
        if not task.is_wanted:
            raise CancelledError
        return work(col)

    operation = QueryOp(parent=mw, op=if_wanted, success=partial(task.finish, then))
    operation.failure(partial(task.finish, report_failure)).run_in_background()


def change(
    parent: QWidget,
    work: Callable[[Collection], OpChanges],
    then: Callable[[], None] = lambda: None,
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """Runs a write in the background as a CollectionOp, so that Anki's screens refresh."""
    task = _Task()
    operation = CollectionOp(parent, work)
    operation.success(partial(task.finish, lambda _changes: then()))
    operation.failure(partial(task.finish, failed))
    operation.run_in_background(initiator=OURS)


def soon(action: Callable[[], None]) -> None:
    """Runs `action` on the main thread, after Qt has had time to draw pending changes."""
    QTimer.singleShot(10, partial(_Task().finish, lambda _none: action(), None))
