"""SSP-MMC finds the review interval that costs the least study time."""

from typing import TYPE_CHECKING

from .version import __version__

if TYPE_CHECKING:
    from .python_api import load_policy

__all__ = ["__version__", "load_policy"]


def __getattr__(name: str) -> object:
    # `load_policy` is imported on first use, because it needs numpy, and Anki imports this package
    # at start-up, before numpy is available.
    if name == "load_policy":
        from .python_api import load_policy

        return load_policy
    raise AttributeError(name)
