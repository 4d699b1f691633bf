"""The open collection's session, which is loaded only once something needs it."""

from collections.abc import Callable
from dataclasses import dataclass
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


current = Current()
_loaded: set[str] = set()


def with_session(
    action: Callable[["Session"], None],
    module: str = "session",
    failed: Callable[[Exception], None] = report_failure,
) -> None:
    """Imports numpy and this GUI module off the main thread, then acts on the main thread."""

    def load() -> None:
        load_numpy()
        import_module(".session", __package__)
        import_module(f".{module}", __package__)
        _loaded.add(module)

    def act(_none: None) -> None:
        from .session import Session

        current.session = current.session or Session()
        action(current.session)

    if current.session and module in _loaded:
        action(current.session)
    elif current.is_open:
        tasks.compute(load, act, failed)
