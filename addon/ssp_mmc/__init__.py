"""SSP-MMC: the review interval that costs the least study time."""

__version__ = "1.0.0"
