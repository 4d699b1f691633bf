"""Holds the `Session` of the open collection, and creates it when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from . import tasks
from .messages import report_failure
from .numpy_loader import load_numpy

if TYPE_CHECKING:
    from .session import Session


@dataclass
class Current:
    is_open: bool = False
    session: "Session | None" = None
    # The deck screen needs this, but cannot import the dialogs, which import the session.
    open_page: Callable[[str], None] = field(default=lambda _name: None)


current = Current()
_loaded: set[str] = set()


def with_session(
    action: Callable[["Session"], None],
    module: str = "session",
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """Calls `action` with the session, on the main thread.

    If necessary, numpy and the GUI module named by `module` are first imported in the background.
    """

    def load() -> None:
        load_numpy()
        import_module(".session", __package__)
        import_module(f".{module}", __package__)
        _loaded.add(module)

    def act(_none: None) -> None:
        from .session import Session

        current.session = current.session or Session(current.open_page)
        action(current.session)

    if current.session and module in _loaded:
        action(current.session)
    elif current.is_open:
        tasks.compute(load, act, failed)
