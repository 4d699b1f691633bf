"""Work off the main thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.operations import CollectionOp
from aqt.qt import QTimer, QWidget

from ..errors import CancelledError
from .messages import report_failure

Result = TypeVar("Result")
OURS = object()  # the initiator of our own operations

# One computation at a time: they share caches, and a second thread would only slow the window.
_computing = threading.Lock()
_profile_number = 0
running = 0


def abandon_all() -> None:
    """The profile is closing, so results and errors of what is under way no longer matter."""
    global _profile_number
    _profile_number += 1


def compute(
    work: Callable[[], Result],
    then: Callable[[Result], None] = lambda _result: None,
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """For reading. It keeps out of Anki's queue of operations, so answers never wait for it."""

    def locked() -> Result:
        with _computing:
            return checked()

    checked = _unless_abandoned(work)
    _run(locked, then, failed, uses_collection=False)


def store(
    work: Callable[[], Result], then: Callable[[Result], None] = lambda _result: None
) -> None:
    """For small writes that no screen needs to hear of. It takes its turn in Anki's queue."""
    _run(_unless_abandoned(work), then, report_failure, uses_collection=True)


def soon(action: Callable[[], None]) -> None:
    """On the main thread, once it has drawn what is waiting."""
    QTimer.singleShot(10, partial(_finisher(), lambda _none: action(), None))


def _unless_abandoned(work: Callable[[], Result]) -> Callable[[], Result]:
    profile = _profile_number

    def checked() -> Result:
        if profile != _profile_number:
            raise CancelledError
        return work()

    return checked


def _run(
    work: Callable[[], Result],
    then: Callable[[Result], None],
    failed: Callable[[Exception], None],
    *,
    uses_collection: bool,
) -> None:
    finish = _finisher()

    def done(future: Future[Result]) -> None:
        error = future.exception()
        finish(failed if error else then, error or future.result())

    mw.taskman.run_in_background(work, done, uses_collection=uses_collection)


def change(
    parent: QWidget,
    work: Callable[[Collection], OpChanges],
    then: Callable[[], None] = lambda: None,
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """For writing, as one of Anki's own operations."""
    finish = _finisher()
    operation = CollectionOp(parent, work)
    operation.success(lambda _changes: finish(lambda _none: then(), None))
    operation.failure(lambda error: finish(failed, error))
    operation.run_in_background(initiator=OURS)


def _finisher() -> Callable[[Callable[[Any], None], Any], None]:
    global running
    profile = _profile_number
    running = running + 1

    def finish(callback: Callable[[Any], None], value: Any) -> None:
        global running
        try:
            if profile == _profile_number:
                callback(value)
        except Exception as error:
            report_failure(error)
        finally:
            running -= 1

    return finish
