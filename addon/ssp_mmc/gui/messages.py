"""Shows messages to the user. Messages are plain text, and never block Anki."""

import logging
from collections.abc import Callable

from aqt import mw
from aqt.qt import Qt, QWidget
from aqt.utils import ask_user, show_warning

from ..anki_io.faults import file_fault
from ..errors import UserError
from ..translation import _
from .addon import PACKAGE

_told: set[str] = set()


def describe(error: BaseException) -> str:
    if cause := file_fault(error):
        return cause
    if isinstance(error, UserError | OSError):
        return str(error)
    logging.getLogger(f"addon.{PACKAGE}").error("unexpected error", exc_info=error)
    return _("Something went wrong: {error}").format(error=f"{type(error).__name__}: {error}")


def warn(text: str, parent: QWidget | None = None) -> None:
    show_warning(text, parent=parent or mw, title="SSP-MMC", textFormat=Qt.TextFormat.PlainText)


def tell_once(text: str, topic: str | None = None) -> None:
    """Shows a warning, unless one on the same topic has been shown since Anki started."""
    if (topic or text) not in _told:
        _told.add(topic or text)
        warn(f"SSP-MMC: {text}")


def report_failure(error: BaseException) -> None:
    tell_once(describe(error), topic=None if isinstance(error, UserError) else "unexpected")


def report_from_background(error: Exception) -> None:
    mw.taskman.run_on_main(lambda: report_failure(error))


def run_or_report[Result](work: Callable[[], Result]) -> Result | None:
    """Returns the result of `work`, or reports its `UserError` and returns None.

    Background jobs use this so that a problem with one preset or exam does not stop the others.
    """
    try:
        return work()
    except UserError as error:
        report_from_background(error)
        return None


def ask(parent: QWidget, question: str, then: Callable[[bool], None]) -> None:
    ask_user(question, then, parent=parent, title="SSP-MMC", textFormat=Qt.TextFormat.PlainText)
