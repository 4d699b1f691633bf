"""SSP-MMC: the review interval that costs the least study time."""

from .version import __version__

__all__ = ["__version__"]
